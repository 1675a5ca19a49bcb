// Searching for whole words, whatever their case and accents.

// A character of a script that puts spaces between its words.
const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]`;
const STARTS_WITH_LETTER = new RegExp(`^${LETTER}`, "u");
const ENDS_WITH_LETTER = new RegExp(`${LETTER}$`, "u");

function folded(text) {
  if (/^[\0-\x7f]*$/.test(text)) return text.toLowerCase(); // Most posts, and much quicker.
  return text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").replaceAll("’", "'").toLowerCase().replaceAll("ς", "σ");
}

/** A word or a phrase. With a closing *, it is the start of one. */
function searchTerm(typed) {
  const words = folded(typed).replace(/\*$/, "").trim();
  const literal = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const before = STARTS_WITH_LETTER.test(words) ? `(?<!${LETTER})` : "";
  const wholeWord = ENDS_WITH_LETTER.test(words) ? `(?!${LETTER})` : "";
  const after = typed.endsWith("*") ? `(?:${LETTER})*` : wholeWord;
  return { firstWord: words.split(/\s/)[0], pattern: new RegExp(before + literal + after, "gu") };
}

class Search {
  constructor(query) {
    this.id = query.match(/^\s*id:\s*(.*\S)/)?.[1];
    const typed = this.id ? [] : query.matchAll(/["“]([^"”]*)["”]?|\S+/g);
    this.terms = [...typed].map(([word, phrase]) => searchTerm(phrase ?? word)).filter((term) => term.firstWord);
  }

  finds(post) {
    if (this.id) return post.id === this.id;
    return this.terms.every(({ firstWord, pattern }) => {
      post.searched ??= folded(`${post.text}\0${post.venue ?? ""}`);
      return post.searched.includes(firstWord) && post.searched.search(pattern) >= 0;
    });
  }

  /** Where the terms stand among a text's characters, as [start, end]. */
  spans(characters) {
    if (!this.terms.length) return [];
    const pieces = characters.map(folded);
    const origins = [...pieces.flatMap((piece, i) => Array(piece.length).fill(i)), pieces.length];
    const matches = this.terms.flatMap(({ pattern }) => [...pieces.join("").matchAll(pattern)]);
    return matches.map(({ index, 0: words }) => {
      const end = index + words.length;
      return [origins[index], Math.max(origins[end], origins[end - 1] + 1)];
    });
  }
}
