"""A Tika server on loopback. It parses with the native build, and answers as version 3 does."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from iscc_tika import Extractor, OfficeParserConfig, TesseractOcrConfig

from tests.support.loopback import LoopbackServer, QuietHandler


class TikaServer(LoopbackServer):
    def __init__(self, status=None):
        """With a `status`, it answers that to everything."""
        super().__init__(_Handler, "127.0.0.1")
        self.status, self.parsed = status, 0
        # The native build's streams break at random on any thread but the first that used it.
        self.parser = ProcessPoolExecutor(1, get_context("spawn"))

    def server_close(self):
        super().server_close()
        self.parser.shutdown()


class _Handler(QuietHandler):
    def do_PUT(self):  # noqa: N802
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        limit = self.headers.get("writeLimit", "-1")
        if self.server.status:
            self._answer(self.server.status)
        elif self.path not in ("/rmeta", "/rmeta/xml", "/rmeta/text"):
            self._answer(404)
        elif self.headers.get("Accept", "*/*") not in ("application/json", "*/*"):
            self._answer(406)
        elif not limit.removeprefix("-").isdigit() or int(limit) >= 2**31:
            self._answer(500)
        else:
            self.server.parsed += 1
            job = self.server.parser.submit(_parse, content, self.path != "/rmeta/text", int(limit))
            self._answer(200, [job.result()])

    def _answer(self, status, parts=None):
        body = json.dumps(parts).encode() if parts else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _parse(content, as_xml, limit):
    """A failure is reported in the metadata, with status 200."""
    office = OfficeParserConfig().set_include_headers_and_footers(True)
    extractor = Extractor().set_xml_output(as_xml).set_office_config(office)
    extractor = extractor.set_ocr_config(TesseractOcrConfig().set_skip_ocr(True))
    try:
        metadata = extractor.extract_bytes_to_string(bytearray(content))[1]
    except TypeError as error:
        return {"X-TIKA:EXCEPTION:container_exception": str(error)}
    part = {key: values[0] if len(values) == 1 else values for key, values in metadata.items()}
    if fault := part.pop("X-TIKA:warning", None):
        return part | {"X-TIKA:EXCEPTION:container_exception": fault}
    stream, text = extractor.extract_bytes(bytearray(content))[0], b""
    while more := stream.read(65_536):
        text += more
    start, tag, body = text.decode().partition("<body")
    if 0 <= limit < len(body):
        part["X-TIKA:EXCEPTION:write_limit_reached"], body = "true", body[:limit]
    return part | {"X-TIKA:content": start + tag + body}
