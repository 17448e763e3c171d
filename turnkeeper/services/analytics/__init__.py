"""Recording, classifying and erasing sessions."""
