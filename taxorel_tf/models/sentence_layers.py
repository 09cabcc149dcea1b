"""The layers of the sentence encoder of Sheng et al. (2019), section 3.1.

They work on packed text: the tokens of all texts one after another, [tokens, width], with
`lengths` [texts]. With no padding there is none to mask, and none to spend time on.
"""

from typing import Any

from taxorel_tf.backend import keras, tf

Shape = tuple[int | None, ...]


def _text_of_each_token(lengths: Any) -> Any:
    return tf.repeat(tf.range(tf.size(lengths)), lengths)


class Pack(keras.layers.Layer):
    """Padded ids, a list of [texts, length], to their distinct words, tokens and lengths.

    Token i is `words[tokens[i]]`, so work that depends on the word alone is done once for it.
    """

    def call(self, padded: list[Any]) -> tuple[Any, Any, Any]:
        words, tokens = tf.unique(tf.concat([tf.boolean_mask(ids, ids > 0) for ids in padded], 0))
        lengths = [tf.math.count_nonzero(ids, axis=1, dtype=tf.int32) for ids in padded]
        return words, tokens, tf.concat(lengths, 0)

    def compute_output_spec(self, padded: list[Any]) -> tuple[Any, ...]:
        return tuple(keras.KerasTensor((None,), "int32") for _ in range(3))


class LSTM(keras.layers.Layer):
    """Eq. 1, one direction: word vectors, tokens and lengths to states [tokens, units].

    As printed, every gate is a tanh, the input and forget gates share a softmax, and h_0 is
    learned. `cell="standard"` has sigmoid gates instead. Weights hold the gates as i, f, o, u.
    """

    def __init__(self, units: int, cell: str, backwards: bool, **layer: Any) -> None:
        super().__init__(**layer)
        self.units, self.cell, self.backwards = units, cell, backwards

    def build(self, vectors_shape: Shape) -> None:
        gates = 4 * self.units
        self.kernel = self.add_weight(name="kernel", shape=(vectors_shape[-1], gates))
        self.recurrent_kernel = self.add_weight(
            name="recurrent_kernel", shape=(self.units, gates), initializer="orthogonal"
        )
        # A tanh output gate that starts at zero lets nothing through, so it starts open.
        open_gate = [0.0, 0.0, 1.0, 0.0] if self.cell == "paper" else [0.0, 1.0, 0.0, 0.0]
        self.bias = self.add_weight(
            name="bias",
            shape=(gates,),
            initializer=lambda *_, **__: tf.repeat(open_gate, self.units),
        )
        self.initial_state = self.add_weight(
            name="initial_state", shape=(self.units,), initializer="zeros"
        )

    def _step(self, gates: Any, memory: Any) -> tuple[Any, Any]:
        if self.cell == "paper":
            i, f, o, u = tf.split(tf.tanh(gates), 4, axis=1)
            memory += tf.sigmoid(i - f) * (u - memory)  # a softmax of two is this sigmoid
            return o * tf.tanh(memory), memory
        i, f, o, u = tf.split(gates, 4, axis=1)
        memory = tf.sigmoid(f) * memory + tf.sigmoid(i) * tf.tanh(u)
        return tf.sigmoid(o) * tf.tanh(memory), memory

    def call(self, vectors: Any, tokens: Any, lengths: Any) -> Any:
        # Order the tokens by step, and within a step by falling length of their text. Each step
        # then works on a prefix of the one before, and a text that has ended costs nothing.
        text = _text_of_each_token(lengths)
        step = tf.range(tf.size(tokens)) - tf.gather(tf.cumsum(lengths, exclusive=True), text)
        if self.backwards:
            step = tf.gather(lengths, text) - 1 - step
        texts_at_step = tf.math.bincount(step)
        rank = tf.math.invert_permutation(tf.argsort(-lengths, stable=True))
        slot = tf.gather(tf.cumsum(texts_at_step, exclusive=True), step) + tf.gather(rank, text)

        from_words = tf.nn.bias_add(vectors @ self.kernel, self.bias)
        in_order = tf.gather(from_words, tf.gather(tokens, tf.math.invert_permutation(slot)))
        steps = tf.size(texts_at_step)
        inputs = self._array(steps, 4 * self.units).split(in_order, texts_at_step)
        recurrent_kernel = tf.convert_to_tensor(self.recurrent_kernel)

        def advance(t: Any, state: Any, memory: Any, states: Any) -> tuple[Any, ...]:
            active = texts_at_step[t]
            gates = inputs.read(t) + state[:active] @ recurrent_kernel
            state, memory = self._step(gates, memory[:active])
            return t + 1, state, memory, states.write(t, state)

        state = tf.tile(self.initial_state[None], [tf.size(lengths), 1])
        *_, states = tf.while_loop(
            lambda t, *_: t < steps,
            advance,
            (0, state, tf.zeros_like(state), self._array(steps, self.units)),
        )
        return tf.gather(states.concat(), slot)

    @staticmethod
    def _array(steps: Any, width: int) -> Any:
        return tf.TensorArray(tf.float32, steps, infer_shape=False, element_shape=(None, width))

    def compute_output_shape(self, vectors_shape: Shape) -> Shape:
        return (None, self.units)


class Attention(keras.layers.Layer):
    """Eq. 2–5: states and lengths to weighted states g [tokens, width] and weights α [tokens].

    The printed α does not depend on t, which would make every g_t the same. Here
    g_t = L · α_t · h_t: the text's length L makes even attention leave the states as they are.
    """

    def build(self, states_shape: Shape) -> None:
        width = states_shape[-1]
        self.kernel = self.add_weight(name="kernel", shape=(width, width))
        self.bias = self.add_weight(name="bias", shape=(width,), initializer="zeros")
        self.query = self.add_weight(name="query", shape=(width, 1))

    def call(self, states: Any, lengths: Any) -> tuple[Any, Any]:
        text = _text_of_each_token(lengths)
        scores = (tf.tanh(tf.nn.bias_add(states @ self.kernel, self.bias)) @ self.query)[:, 0]
        peak = tf.stop_gradient(tf.math.segment_max(scores, text))
        odds = tf.exp(scores - tf.gather(peak, text))
        weights = odds / tf.gather(tf.math.segment_sum(odds, text), text)
        scale = weights * tf.cast(tf.gather(lengths, text), tf.float32)
        return states * scale[:, None], weights

    def compute_output_shape(self, states_shape: Shape) -> tuple[Shape, Shape]:
        return states_shape, (None,)


class ConvolutionPool(keras.layers.Layer):
    """Eq. 6–8: g and lengths to one vector a text, [texts, channels].

    Each bank is a ReLU convolution, max-pooled over the text; the banks are summed. A text
    shorter than the window is one window, filled up with zeros.
    """

    def __init__(self, channels: int, banks: int, window: int, **layer: Any) -> None:
        super().__init__(**layer)
        self.channels, self.banks, self.window = channels, banks, window

    def build(self, states_shape: Shape) -> None:
        outputs = self.banks * self.channels
        self.width = states_shape[-1] or 0
        self.kernel = self.add_weight(name="kernel", shape=(self.window * self.width, outputs))
        self.bias = self.add_weight(name="bias", shape=(outputs,), initializer="zeros")

    def call(self, states: Any, lengths: Any) -> Any:
        ends = tf.cumsum(lengths)
        starts = ends - lengths
        windows = tf.ragged.range(starts, starts + tf.maximum(lengths - self.window + 1, 1))
        text = windows.value_rowids()
        rows = windows.values[:, None] + tf.range(self.window)  # [windows, window]
        rows = tf.where(rows < tf.gather(ends, text)[:, None], rows, ends[-1])
        with_zero_row = tf.pad(states, [[0, 1], [0, 0]])
        stacked = tf.reshape(tf.gather(with_zero_row, rows), [-1, self.window * self.width])
        # The bias and ReLU keep order, so they can follow the maximum, on far fewer rows.
        pooled = tf.nn.relu(tf.math.segment_max(stacked @ self.kernel, text) + self.bias)
        return tf.reduce_sum(tf.reshape(pooled, [-1, self.banks, self.channels]), axis=1)

    def compute_output_shape(self, states_shape: Shape) -> Shape:
        return (None, self.channels)


class Unpack(keras.layers.Layer):
    """Undo `Pack`: the vectors of each of its inputs, and the last one's padded weights."""

    def call(self, vectors: Any, weights: Any, lengths: Any, padded: list[Any]) -> tuple[Any, Any]:
        by_text = tf.RaggedTensor.from_row_lengths(weights, lengths, validate=False)
        last = by_text[tf.size(lengths) - tf.shape(padded[-1])[0] :]
        return tf.split(vectors, len(padded)), last.to_tensor()

    def compute_output_shape(self, vectors_shape: Shape, padded_shape: list[Shape]) -> Any:
        return [vectors_shape] * len(padded_shape), (None, None)
