"""A BERT-like encoder, for the weights that `hub` loads.

keras-hub's own layers take seconds to import, approximate BERT's GELU, and hide their matrix
products in einsums that `runtime` could not turn into 8-bit ones. A test holds the two together.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from taxorel_tf.backend import keras, tf
from taxorel_tf.models.hub import BLOCK_LAYERS, POSITIONS
from taxorel_tf.models.network import Options


class Padded:
    """States have a row for each cell of a batch [texts, length], its padding included."""

    def __init__(self, ids: Any) -> None:
        self.length = tf.shape(ids)[1]
        # Added to the attention scores.
        self.mask = tf.cast(ids == 0, tf.float32)[:, None, None] * -1e9

    def to_rows(self, cells: Any) -> Any:
        return cells

    def to_cells(self, rows: Any) -> Any:
        return rows


class Packed(Padded):
    """States have no rows for padding, which is half of a batch that is not sorted by length."""

    def __init__(self, ids: Any) -> None:
        super().__init__(ids)
        self._tokens, self._cells = tf.where(tf.reshape(ids, [-1]) > 0), tf.size(ids, tf.int64)

    def to_rows(self, cells: Any) -> Any:
        return tf.gather_nd(cells, self._tokens)

    def to_cells(self, rows: Any) -> Any:
        return tf.scatter_nd(self._tokens, rows, [self._cells, rows.shape[1]])


class Norm(keras.layers.LayerNormalization):
    def call(self, states: Any) -> Any:
        # Spelled as ONNX Runtime expects it, which then runs it as one operation.
        centred = states - tf.reduce_mean(states, -1, keepdims=True)
        spread = tf.sqrt(tf.reduce_mean(centred**2, -1, keepdims=True) + self.epsilon)
        return centred / spread * self.gamma + self.beta


class Sublayer(NamedTuple):
    """Half of a block: states become norm(states + write(read(states, layout)))."""

    read: Callable[[Any, Padded], Any]
    write: keras.layers.Dense
    norm: Norm


class Block(keras.layers.Layer):
    """One post-norm transformer block on states [rows, width], which a layout sorts into texts."""

    def __init__(self, sizes: Options, **layer: Any) -> None:
        super().__init__(**layer)
        self.heads, self.head_dim = sizes["num_heads"], sizes["head_dim"]
        self.width, self.attended_dim = sizes["hidden_dim"], self.heads * self.head_dim
        self.query_key_value = keras.layers.Dense(3 * self.attended_dim, name="query_key_value")
        self.attended = keras.layers.Dense(self.width, name="attended")
        self.widen = keras.layers.Dense(sizes["intermediate_dim"], name="widen")
        self.narrow = keras.layers.Dense(self.width, name="narrow")
        self.attended_norm = Norm(epsilon=sizes["epsilon"], name="attended_norm")
        self.narrow_norm = Norm(epsilon=sizes["epsilon"], name="narrow_norm")
        self.dropout = keras.layers.Dropout(sizes["dropout"], name="dropout")

    def build(self) -> None:
        widths = {"attended": self.attended_dim, "narrow": self.widen.units}
        for name in BLOCK_LAYERS:
            getattr(self, name).build((None, widths.get(name, self.width)))

    def sublayers(self) -> list[Sublayer]:
        return [
            Sublayer(self._attention, self.attended, self.attended_norm),
            Sublayer(self._neurons, self.narrow, self.narrow_norm),
        ]

    def transform(self, states: Any, layout: Padded, training: bool = False) -> Any:
        for read, write, norm in self.sublayers():
            states = norm(states + self.dropout(write(read(states, layout)), training=training))
        return states

    def _attention(self, states: Any, layout: Padded) -> Any:
        shape = [-1, layout.length, 3 * self.heads, self.head_dim]
        cells = layout.to_cells(self.query_key_value(states))
        by_head = tf.transpose(tf.reshape(cells, shape), [0, 2, 1, 3])
        query, key, value = tf.split(by_head, 3, axis=1)  # [texts, heads, length, head_dim]
        scores = tf.matmul(query, key, transpose_b=True) * self.head_dim**-0.5
        mixed = tf.transpose(tf.nn.softmax(scores + layout.mask) @ value, [0, 2, 1, 3])
        return layout.to_rows(tf.reshape(mixed, [-1, self.attended_dim]))

    def _neurons(self, states: Any, layout: Padded) -> Any:
        wide = self.widen(states)
        return wide * (tf.math.erf(wide / 2**0.5) + 1) * 0.5


class Backbone(keras.layers.Layer):
    """Token ids [texts, length], from 1 with 0 for padding, to states [texts, length, width].

    The tokens' vectors are never trained: a user's pairs hold too few of them. With the option
    `tuned_layers`, only so many of the last blocks are. A pruned backbone lists the sizes of each
    of its `blocks`.
    """

    def __init__(self, options: Options, **layer: Any) -> None:
        super().__init__(**layer)
        self.sizes = sizes = options["backbone"]
        self.width = sizes["hidden_dim"]
        self.norm = Norm(epsilon=sizes["epsilon"], name="norm")
        self.dropout = keras.layers.Dropout(sizes["dropout"], name="dropout")
        whole = sizes | {"head_dim": self.width // sizes["num_heads"]}
        blocks = sizes.get("blocks", [{}] * sizes["num_layers"])
        self.blocks = [Block(whole | own, name=f"block_{n}") for n, own in enumerate(blocks)]
        self.build()
        if tuned := options.get("tuned_layers"):
            for frozen in (self.positions, self.segments, self.norm, *self.blocks[:-tuned]):
                frozen.trainable = False

    def build(self) -> None:
        def table(name: str, rows: int, trainable: bool = True) -> keras.Variable:
            return self.add_weight((rows, self.width), "zeros", trainable=trainable, name=name)

        self.vectors = table("vectors", self.sizes["vocabulary_size"], trainable=False)
        # Checkpoints store the position embeddings as "places".
        self.positions, self.segments = table("places", POSITIONS), table("segments", 2)
        self.norm.build((None, self.width))
        for block in self.blocks:
            block.build()

    def embed(self, ids: Any, layout: Padded, segments: Any = None) -> Any:
        """The states [rows, width] that the first block gets."""
        segment = self.segments[0] if segments is None else tf.gather(self.segments, segments)
        tokens = tf.gather(self.vectors, tf.maximum(ids - 1, 0))
        given = tokens + self.positions[: layout.length] + segment
        return self.norm(layout.to_rows(tf.reshape(given, [-1, self.width])))

    def call(self, ids: Any, segments: Any = None, training: bool = False) -> Any:
        layout = Packed(ids) if training else Padded(ids)
        states = self.dropout(self.embed(ids, layout, segments), training=training)
        for block in self.blocks:
            states = block.transform(states, layout, training)
        return tf.reshape(layout.to_cells(states), [-1, layout.length, self.width])

    def compute_output_spec(self, ids: Any, segments: Any = None, training: bool = False) -> Any:
        return keras.KerasTensor((None, None, self.width))
