import { Lexer } from "marked";
import { createContext, memo, type ReactNode, useContext, useMemo } from "react";
import ReactMarkdown, {
  type Components,
  defaultUrlTransform,
  type ExtraProps,
} from "react-markdown";
import remarkGfm from "remark-gfm";
import remend from "remend";
import { resolved } from "../conversation/addresses";
import { useSurroundings } from "../conversation/surroundings";
import type { Schemas } from "../sdk";
import { CITATION_PREFIX, citationMarks } from "./citationMarks";
import { Fence } from "./Fence";
import { Picture } from "./Picture";

export interface MarkdownProps {
  text: string;
  streaming?: boolean;
  /** It is a designer's wording, and not a model's. */
  byFlow?: boolean;
  citations?: Schemas["CitationView"][];
  onCite?: (number: number) => void;
}

const DEFINITION = /^ {0,3}\[[^\]\n]+\]:/m;
const CLOSED_FENCE = /\n\s*(`{3,}|~{3,})\s*$/;

const Unfinished = createContext(false);
const ByFlow = createContext(false);
const OnCite = createContext<MarkdownProps["onCite"]>(undefined);

/** Block by block, so that a new token costs the parsing of one paragraph, not of the answer. */
export function Markdown(props: MarkdownProps) {
  const { text, streaming = false, byFlow = false, citations = [], onCite } = props;
  const blocks = useMemo(() => split(text), [text]);
  const cited = citations.map(({ number }) => number).join();
  return (
    <div className="markdown" dir="auto">
      <OnCite.Provider value={onCite}>
        <ByFlow.Provider value={byFlow}>
          {blocks.map((block, index) => (
            <Block
              key={index}
              text={block}
              cited={cited}
              growing={streaming && index === blocks.length - 1}
            />
          ))}
        </ByFlow.Provider>
      </OnCite.Provider>
    </div>
  );
}

function split(text: string): string[] {
  // Footnotes and link definitions reach across blocks.
  if (DEFINITION.test(text)) return [text];
  const tokens = new Lexer().blockTokens(text.replace(/\r\n?/g, "\n"));
  return tokens.filter(({ type }) => type !== "space").map(({ raw }) => raw);
}

const Block = memo(function Block(props: { text: string; cited: string; growing: boolean }) {
  const { text, cited, growing } = props;
  const { client } = useSurroundings();
  const byFlow = useContext(ByFlow);
  // Models often write a file's address with the prefix that another product taught them.
  const address = (url: string) =>
    byFlow
      ? resolved(url, client.baseUrl)
      : defaultUrlTransform(url.replace(/^(sandbox:)?(?=\/api\/v1\/files\/)/, client.baseUrl));
  return (
    <Unfinished.Provider value={growing && !CLOSED_FENCE.test(text)}>
      <ReactMarkdown
        remarkPlugins={[remarkGfm, [citationMarks, cited]]}
        components={PARTS}
        urlTransform={address}
      >
        {growing ? remend(text, { linkMode: "text-only", katex: false, htmlTags: false }) : text}
      </ReactMarkdown>
    </Unfinished.Provider>
  );
});

function Link({ href, node, children }: ExtraProps & { href?: string; children?: ReactNode }) {
  const onCite = useContext(OnCite);
  // GFM finds addresses even in a value that was escaped. Those links have no place in the source.
  if (useContext(ByFlow) && !node?.position) return children;
  if (href?.startsWith(CITATION_PREFIX)) {
    const number = Number(href.slice(CITATION_PREFIX.length));
    return (
      <button className="cite" aria-label={`Source ${number}`} onClick={() => onCite?.(number)}>
        {number}
      </button>
    );
  }
  if (!href || href.startsWith("#")) return <span>{children}</span>;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const PARTS: Components = {
  a: Link,
  img: function Image({ src, alt }) {
    return <Picture src={src} alt={alt} byFlow={useContext(ByFlow)} />;
  },
  pre: function Pre({ node }) {
    const code = node?.children[0]?.type === "element" ? node.children[0] : undefined;
    const source = code?.children[0]?.type === "text" ? code.children[0].value : "";
    const language = /language-([\w+#-]+)/.exec(String(code?.properties.className))?.[1];
    return (
      <Fence
        source={source.replace(/\n$/, "")}
        language={language?.toLowerCase()}
        unfinished={useContext(Unfinished)}
      />
    );
  },
  table: ({ children }) => (
    <div className="table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  input: ({ checked }) => (
    <input type="checkbox" disabled checked={checked} aria-label={checked ? "Done" : "To do"} />
  ),
};
