// Sphinx cuts a query only at spaces and punctuation, which Chinese does not put between words.
globalThis.splitQuery = (query) =>
  [...new Intl.Segmenter("zh", { granularity: "word" }).segment(query)]
    .filter((part) => part.isWordLike)
    .map((part) => part.segment);
