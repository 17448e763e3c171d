import type { Citation } from "../types";

export function Source({ citation: { number, id, title, url, snippet } }: { citation: Citation }) {
  return (
    <details className="source">
      <summary>
        [{number}] {title}
      </summary>
      <p dir="auto">{snippet}</p>
      {url ? (
        <a href={url} target="_blank" rel="noreferrer">
          {url}
        </a>
      ) : (
        <code>{id}</code>
      )}
    </details>
  );
}
