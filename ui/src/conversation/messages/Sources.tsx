import { ExternalLink } from "lucide-react";
import type { Schemas } from "../../sdk";

interface Props {
  citations: Schemas["CitationView"][];
  open: number | null;
  onToggle: (number: number) => void;
}

export function Sources({ citations, open, onToggle }: Props) {
  const source = citations.find(({ number }) => number === open);
  if (!citations.length) return null;
  return (
    <div className="sources" role="group" aria-label="Sources">
      <div className="chips">
        {citations.map(({ number, title }) => (
          <button key={number} aria-expanded={number === open} onClick={() => onToggle(number)}>
            <b>{number}</b> <bdi>{title}</bdi>
          </button>
        ))}
      </div>
      {source && (
        <blockquote>
          <p dir="auto">{source.snippet}</p>
          {source.url && /^https?:/i.test(source.url) ? (
            <a href={source.url} target="_blank" rel="noreferrer">
              {source.url} <ExternalLink size={13} />
            </a>
          ) : (
            <code>{source.id}</code>
          )}
        </blockquote>
      )}
    </div>
  );
}
