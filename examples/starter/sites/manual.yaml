# A site is a set of documents to search. Point `source` at a folder of your own.
name: Turnkeeper manual
source: turnkeeper:docs
public: true
