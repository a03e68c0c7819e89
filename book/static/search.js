// Cuts a query as tools/book_pages.py cuts the pages: into words, and Chinese into pairs of characters.
globalThis.splitQuery = (query) => [
  ...(query.replace(/[一-鿿]/g, " ").match(/[\p{L}\p{N}_]+/gu) ?? []),
  ...Array.from(query.matchAll(/(?=([一-鿿]{2}))/g), (match) => match[1]),
];
