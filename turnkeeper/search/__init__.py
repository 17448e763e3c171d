"""Sites, their documents, and searching them."""
