import random

import numpy as np

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.words import split
from chatbot.runtime.vectors import shipped_vectors

WORDS = ["the", "Lima", "1984", "chaiwinit", "C++", "São", "東京", "?", "x" * 120, "b2b", "of", "\u0903"]


def test_a_word_has_the_vector_that_the_whole_tokenizer_gives_it():
    vectors = shipped_vectors()
    lexicon = Lexicon(vectors, [])
    for word in WORDS:
        assert np.allclose(lexicon.word(word).vector, vectors.embed(word), atol=1e-6)


def test_names_blended_together_mean_what_each_means_alone():
    rng, lexicon = random.Random(0), Lexicon(shipped_vectors(), [], cached=10)
    for _ in range(60):
        names = [" ".join(rng.choices(WORDS, k=rng.randint(0, 6))) for _ in range(rng.randint(1, 8))]
        alone = [lexicon.blend([*map(lexicon.word, split(name[:200].lower())[:4])]) for name in names]
        meanings, shapes = lexicon.kinds(names)
        assert np.allclose(meanings, alone, atol=1e-5)
        assert shapes[:, 2].tolist() == [name[:1].isupper() for name in names]
