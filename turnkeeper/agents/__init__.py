"""An agent's answer: its prompt, its voice, its tools and its sources."""
