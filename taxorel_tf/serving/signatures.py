"""The functions that a SavedModel offers: raw strings in, answers out."""

from collections.abc import Callable, Sequence
from typing import Any

from taxorel_tf.backend import tf
from taxorel_tf.models.keras_classifier import traced
from taxorel_tf.models.labels import UNREADABLE, Labels
from taxorel_tf.models.network import Tensors, specs
from taxorel_tf.models.tokenizing import UNCOUNTED_INPUTS
from taxorel_tf.serving.graph_dictionary import GraphDictionary
from taxorel_tf.serving.graph_memory import Memory
from taxorel_tf.serving.graph_runs import in_runs, padded, trimmed
from taxorel_tf.serving.graph_text import cleaned, cut
from taxorel_tf.serving.graph_tokenizers import graph_tokenizer
from taxorel_tf.serving.protocol import ATTENTION, INPUTS, SCORES
from taxorel_tf.serving.weights import ServedWeights

_BYTES_PER_RUN, _REMEMBERED_SENSES = 2**18, 2**15
_STRINGS = tf.TensorSpec([None], tf.string)


class Servable(tf.Module):
    """Holds a network's variables but not its Keras models: the C++ loader fails on those."""

    def __init__(
        self, weights: ServedWeights, labels: Labels, dictionary: GraphDictionary | None
    ) -> None:
        super().__init__()
        network, self._is_rounded = weights.network, weights.rounds_states
        self._network = lambda: network  # a function, so that saving does not follow it
        self._names, self._is_a = tf.constant(labels.names), tf.constant(labels.is_a)
        self.weights = weights.variables
        self.tokenizer = graph_tokenizer(network.tokenizer)
        self.dictionary = dictionary
        self.memory = Memory(self._encoding(), _REMEMBERED_SENSES)

    def signatures(self) -> dict[str, Any]:
        # What the signatures share is traced once, and stored once.
        tokenize = traced(self._tokenize, _STRINGS, _STRINGS)
        inputs = [tf.TensorSpec([None], tf.string, name=name) for name in INPUTS]
        answer = traced(lambda *columns: self._answer(columns, tokenize), *inputs)

        def score(*columns: Any) -> Tensors:
            return _without_filler(answer(*columns)[0])

        def attend(*columns: Any) -> Tensors:
            _, chosen = answer(*columns)
            tokens = tokenize(chosen["term"], chosen["definition"])["tokens"]
            outputs = {
                f"{side}_{name}": half
                for name, both in (("tokens", tokens), ("weights", chosen["attention"]))
                for side, half in zip("xy", tf.split(both, 2), strict=True)
            }
            return _without_filler(outputs)

        functions = {SCORES: score}
        if self._network().has_attention:
            functions[ATTENTION] = attend
        return {name: traced(function, *inputs) for name, function in functions.items()}

    def _answer(
        self, columns: Sequence[Any], tokenize: Callable[[Any, Any], Tensors]
    ) -> tuple[Tensors, Tensors]:
        """The scores, and the text and attention of the chosen senses: all of x's, then y's."""
        terms, given, sides = _distinct_sides(columns)
        definitions, sources = self._define(terms, given)
        texts = tf.gather(terms, definitions.value_rowids()), cut(definitions.values)
        encoded = self.memory(
            _joined(*texts), lambda new: self._encode(tokenize(*(tf.gather(t, new) for t in texts)))
        )
        senses = definitions.with_values(tf.range(tf.size(definitions.values))).to_tensor(-1)
        compared = self._compare(encoded, *tf.unstack(tf.gather(senses, sides)))
        first = definitions.row_starts()
        chosen = tf.gather(first, sides) + tf.stack([compared["x_rank"], compared["y_rank"]])

        reads = self.tokenizer.reads
        legible = reads(terms) | reads(tf.gather(texts[1], first))
        readable = tf.reduce_all(tf.gather(legible, sides), axis=0)
        relation = tf.gather(self._names, tf.argmax(compared["probabilities"], axis=1))
        probabilities = tf.where(readable[:, None], compared["probabilities"], 0.0)
        scores = {
            "is_a": tf.minimum(tf.linalg.matvec(probabilities, self._is_a), 1.0),
            "relation": tf.where(readable, relation, UNREADABLE),
            "probabilities": probabilities,
        }
        for row, side in enumerate("xy"):
            scores[f"{side}_definition"] = tf.gather(definitions.values, chosen[row])
            scores[f"{side}_source"] = tf.gather(sources, sides[row])
        shown = {"term": texts[0], "definition": texts[1]}
        if "attention" in encoded:
            shown["attention"] = encoded["attention"]
        return scores, {name: tf.gather(v, tf.reshape(chosen, [-1])) for name, v in shown.items()}

    def _define(self, terms: Any, given: Any) -> tuple[Any, Any]:
        if self.dictionary is not None:
            return self.dictionary(terms, given)
        nothing = tf.fill(tf.shape(terms), "")
        one_each = tf.RaggedTensor.from_row_starts(
            nothing, tf.range(tf.size(terms)), validate=False
        )
        return one_each, nothing + "unused"

    def _tokenize(self, terms: Any, definitions: Any) -> Tensors:
        """For each sense, the encoder's ids and its "tokens"."""
        width = self.tokenizer.width

        def tokenize(rows: Any) -> Tensors:
            tokenized = self.tokenizer(tf.gather(terms, rows), tf.gather(definitions, rows))
            return {name: padded(values, width) for name, values in tokenized.items()}

        outputs = dict.fromkeys(self._ids(), tf.TensorSpec([None, width], tf.int32))
        outputs["tokens"] = tf.TensorSpec([None, width], tf.string)
        sizes = tf.strings.length(terms) + tf.strings.length(definitions) + 1
        return in_runs(tokenize, sizes, _BYTES_PER_RUN, outputs)

    def _encode(self, tokenized: Tensors) -> Tensors:
        network = self._network()

        def encode(rows: Any) -> Tensors:
            ids = {name: trimmed(tf.gather(tokenized[name], rows)) for name in self._ids()}
            encoded = network.read(ids)
            if network.has_attention:
                encoded["attention"] = padded(encoded["attention"], self.tokenizer.width)
            return encoded

        counted = [tokenized[name] for name in self._ids() if name not in UNCOUNTED_INPUTS]
        lengths = tf.math.count_nonzero(tf.concat(counted, 1), axis=1)
        # Padding would move a sum by a bit, and rounding to 8 bits can make much of that.
        budget = self.tokenizer.tokens_a_run
        return in_runs(encode, lengths, budget, self._encoding(), of_one_cost=self._is_rounded)

    def _encoding(self) -> Tensors:
        """The specs of a sense's features, and of any "attention".

        That has one width whatever the request, because Serving may answer a request in several
        batches and join their outputs.
        """
        network = self._network()
        encoding = specs(network.features)
        if network.has_attention:
            encoding["attention"] = tf.TensorSpec([None, self.tokenizer.width], tf.float32)
        return encoding

    def _compare(self, encoded: Tensors, x: Any, y: Any) -> Tensors:
        """`Network.answer`, for a bounded number of pairings at a time."""
        network = self._network()
        features = {name: encoded[name] for name in network.features}
        outputs = {
            "probabilities": tf.TensorSpec(network.head.output.shape, tf.float32),
            **dict.fromkeys(("x_rank", "y_rank"), tf.TensorSpec([None], tf.int32)),
        }

        def compare(rows: Any) -> Tensors:
            answer = network.answer(features, tf.gather(x, rows), tf.gather(y, rows))
            return dict(zip(outputs, answer, strict=True))

        pairings = tf.math.count_nonzero(x + 1, axis=1) * tf.math.count_nonzero(y + 1, axis=1)
        return in_runs(compare, pairings, network.pairings_per_batch, outputs)

    def _ids(self) -> list[str]:
        """The names of the encoder's inputs that come from the tokenizer."""
        return [name for name in self._network().encoder.input if name != "states"]


def _distinct_sides(columns: Sequence[Any]) -> tuple[Any, Any, Any]:
    """The distinct terms, their given definitions, and which of them each side is: [2, pairs].

    An empty filler pair comes last, so that no layer ever sees an empty batch.
    """
    # Stacking fails on columns of unlike lengths, which would otherwise be paired up wrongly.
    table = tf.concat([cleaned(tf.stack(columns)), [[""]] * len(columns)], 1)
    terms, given = tf.unstack(tf.reshape(table, [2, -1]))
    distinct, side = tf.unique(_joined(terms, given))
    first = tf.math.unsorted_segment_min(tf.range(tf.size(side)), side, tf.size(distinct))
    return tf.gather(terms, first), tf.gather(given, first), tf.reshape(side, [2, -1])


def _joined(terms: Any, definitions: Any) -> Any:
    return terms + b"\xff" + definitions  # no cleaned text holds this byte


def _without_filler(outputs: Tensors) -> Tensors:
    return {name: values[:-1] for name, values in outputs.items()}
