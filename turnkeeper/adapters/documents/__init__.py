"""Reading files: documents through Apache Tika, images through Pillow."""
