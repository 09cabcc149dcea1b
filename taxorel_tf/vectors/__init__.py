"""Making word vectors: from a corpus, or from a backbone."""
