"""Files: keeping them, and reading them through Apache Tika and Pillow."""
