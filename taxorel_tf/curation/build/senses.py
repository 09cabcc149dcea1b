"""What a term with no definition means in this list: one of the dictionary's senses, or none."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.options import best_of
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import numbered
from taxorel_tf.curation.features.wording import WHOLE
from taxorel_tf.curation.learning.rounds import choose
from taxorel_tf.curation.matrices import cosines, indices_in_runs, runs_of, strongest, unit
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.context import context_of

_MAX_SENSES, _NEIGHBOURS, _TEMPERATURE = 12, 24, 0.1
_PARENTS_JUDGED, _TERMS_NAMED, _TERMS_PER_PART = 4, 3, 20_000


def senses_in_context(listed: Sequence[Sequence[Sense]], encoder: Encoder) -> list[Sense]:
    """One of each term's senses. Beside "heron" and "stork", "crane" is the bird."""
    chosen = [senses[0] for senses in listed]
    # A long list is taken in parts, to bound the memory. Terms with one ending stay together.
    order = sorted(range(len(listed)), key=lambda term: chosen[term].term[::-1])
    for terms in np.array_split(np.array(order, int), len(listed) // _TERMS_PER_PART + 1):
        if any(len(listed[term]) > 1 for term in terms):
            options = SenseOptions([listed[term] for term in terms], encoder)
            shares = choose(options, encoder.fitted["build"]["senses"])
            best = np.lexsort([-shares, options.child])[runs_of(options.child)[0]]
            for term, row in zip(terms, best, strict=True):
                chosen[term] = options.encoded.senses[row]
    return chosen


def listed_senses(terms: Sequence[Concept], encoder: Encoder) -> list[list[Sense]]:
    """Each term's own definition; or else the term as it stands, and the dictionary's senses."""
    undefined = (term.plain_term for term in terms if not term.plain_definition)
    found = encoder.dictionary.senses(undefined, _MAX_SENSES)

    def senses(term: Concept) -> list[Sense]:
        name = term.plain_term
        if term.plain_definition:
            return [Sense(name, term.plain_definition, "given")]
        looked_up = [sense for sense in found[name] if sense.source != "term"]
        if looked_up and looked_up[0].source == "glossary":
            return looked_up
        return [Sense(name, context_of(term) or name, "term"), *looked_up]

    return list(map(senses, terms))


class SenseOptions:
    """A row for each sense of each term, with its likeness to the senses of the other terms."""

    def __init__(self, listed: Sequence[Sequence[Sense]], encoder: Encoder) -> None:
        counts = np.array([len(senses) for senses in listed])
        self.child = np.arange(len(listed)).repeat(counts)
        self.encoded = encoded = EncodedSenses([one for own in listed for one in own], encoder)
        self._glosses = numbered(sense.definition for sense in encoded.senses)
        roles, likeness, wording = encoded.roles, encoded.likeness, encoded.wording
        self._relatives = {
            "neighbours": self._of_others(VectorIndex(likeness).nearest(likeness, _NEIGHBOURS)),
            "parents": self._of_others(
                VectorIndex(roles["parent"]).nearest(roles["child"], _NEIGHBOURS)
            ),
        }
        self._relatives["children"] = self._relatives["parents"].T.tocsr()

        firsts, ranks = runs_of(self.child)[0], indices_in_runs(self.child)
        named = WordIndex(wording.shares[firsts]).nearest(wording.in_definition, 8).tocoo()
        is_other = wording.names[named.row] != wording.names[firsts[named.col]]
        rows, shares = named.row[is_other], named.data[is_other]
        self._kinds = self._is_a(strongest(self._relatives["parents"], _PARENTS_JUDGED))
        self._mentions = self._senses_meant(
            WordIndex(wording.shares[firsts]).nearest(wording.early_in_definition, _TERMS_NAMED + 1)
        )
        is_bare = np.array([sense.source == "term" for sense in encoded.senses])
        own = {
            "terms named": np.log1p(np.bincount(rows, shares > WHOLE, len(ranks))),
            "words of terms": np.log1p(np.bincount(rows, shares, len(ranks))),
            **self._agreement(1 / counts[self.child]),
        }
        self.features: Columns = {
            "bare": is_bare,
            "first": ranks == 1,
            "rank": np.log1p(ranks),
            "senses": np.log(counts[self.child]),
            "terms": np.full(len(ranks), np.log(len(listed))),
            "like the bare term": cosines(
                encoded.encodings["meaning"], np.arange(len(ranks)), firsts[self.child]
            ),
            **self._with_leads(own),
        }

    def context(self, shares: np.ndarray) -> Columns:
        found = self._agreement(shares)
        return self._with_leads({f"chosen {name}": values for name, values in found.items()})

    def _of_others(self, scores: sparse.csr_array) -> sparse.csr_array:
        found = scores.tocoo()
        # Two terms that can mean the same are no evidence that they do.
        is_other = self.child[found.row] != self.child[found.col]
        is_other &= self._glosses[found.row] != self._glosses[found.col]
        weights = np.exp(found.data / _TEMPERATURE) * is_other
        return sparse.csr_array((weights, found.coords), scores.shape)

    def _is_a(self, pairs: sparse.csr_array) -> sparse.csr_array:
        """The model's probability that each sense is a kind of each of these others."""
        encoder, (child, parent) = self.encoded.encoder, pairs.tocoo().coords
        is_a = encoder.relate(self.encoded.encodings, x=child, y=parent) @ encoder.labels.is_a
        return sparse.csr_array((is_a, (child, parent)), pairs.shape)

    def _senses_meant(self, named: sparse.csr_array) -> sparse.csr_array:
        """[senses, senses]: each term that a definition names, shared among that term's senses."""
        rows, terms = (named > WHOLE).tocoo().coords
        rows, terms = rows[self.child[rows] != terms], terms[self.child[rows] != terms]
        firsts, counts = (values[terms] for values in runs_of(self.child))
        mention, roles = np.arange(len(rows)).repeat(counts), self.encoded.roles
        pairs = rows[mention], firsts[mention] + indices_in_runs(mention)
        weights = np.exp(cosines(roles["child"], *pairs, roles["parent"]) / _TEMPERATURE)
        weights /= np.bincount(mention, weights)[mention]
        return sparse.csr_array((weights, pairs), (len(self.child),) * 2)

    def _agreement(self, shares: np.ndarray) -> Columns:
        """With the other terms, each of whose senses counts by its share."""
        found = {name: np.log1p(links @ shares) for name, links in self._relatives.items()}
        meaning = self.encoded.encodings["meaning"].astype(np.float32)
        topic = unit(shares[None].astype(np.float32) @ meaning)[0]
        shared = np.bincount(self._glosses, shares)[self._glosses] - shares
        roles, mean = self.encoded.roles, (shares / shares.sum()).astype(np.float32)
        return found | {
            "topic": meaning @ topic,
            "shared": shared.clip(0, 1),
            "is a kind": (self._kinds * shares).max(axis=1).toarray(),
            "kinds": np.log1p(shares @ self._kinds),
            "names a sense": (self._mentions @ shares).clip(max=1),
            "is named": np.log1p(shares @ self._mentions),
            "fit as a parent": roles["parent"] @ (mean @ roles["child"]),
            "fit as a child": roles["child"] @ (mean @ roles["parent"]),
        }

    def _with_leads(self, columns: Columns) -> Columns:
        leads = {f"lead in {name}": one - best_of(one, self.child) for name, one in columns.items()}
        return columns | leads
