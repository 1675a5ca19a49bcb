# true for the bundled word list, false for none, or a LIWC file (.dic or .dicx).
categories: true
privacy: true
sentiment: true
# A sentence-transformers name or folder; null for no embeddings.
encoder: sentence-transformers/all-MiniLM-L6-v2
# Keep the encoder in full precision even where the hardware has bfloat16.
float32: false
# Give the encoder emoji by name, hashtags as words, and no links.
spell_out: false
# Also split hashtags that no capitals mark, and lower a post that is all in capitals.
plain_words: false
# Hashtags, images, mentions, emoji, slang, and the hour if the data has it.
meta: true
# The most words and bigrams to keep; 0 for none.
words: 2000
# The languages that the model checks, as in [en, de]; null for those of its training posts, [] for any.
languages: null
