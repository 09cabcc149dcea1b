"""Edges that the model denies, and whether the file bears the denial out or explains it."""

import re

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.dictionary_check import DictionaryCheck
from taxorel_tf.curation.audit.judges import Thresholds
from taxorel_tf.curation.audit.offers import ACCEPTED, Proposals
from taxorel_tf.curation.audit.pair_rows import rows_of
from taxorel_tf.curation.audit.structure import repeats_its_parent
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.wording import WHOLE
from taxorel_tf.curation.matrices import paired
from taxorel_tf.language.phrases import defines_a_part
from taxorel_tf.taxonomy.concepts import Taxonomy

_SIBLINGS, _RARE_HEAD, _PARTS_PER_FAMILY = 3, 5, 2
_RARE_CO_PARENTS = 0.02
# Curators removed the edges that WordNet confirms less than a tenth as often as others.
_CONFIRMED_WEIGHT = 0.1
# A name that lists several things has several heads.
_LIST = re.compile(r"[&,/]| and | or ")


def with_denials(
    taxonomy: Taxonomy,
    encoded: EncodedTaxonomy,
    dictionary: DictionaryCheck,
    edges: pd.DataFrame,
    thresholds: Thresholds,
) -> pd.DataFrame:
    """Adds the `reason` to list an edge, if any, and whether it `is_excused`.

    The model denies many true edges, so a denial counts only with a second sign. `better` is the
    class under which the dictionary has the child instead, or -1.
    """
    child, parent = edges[PAIR].to_numpy().T
    pairs = list(zip(child.tolist(), parent.tolist(), strict=True))
    is_stated = np.array([taxonomy.edge_kinds.get(pair) == "partitive" for pair in pairs], bool)
    is_repeat = np.array([repeats_its_parent(taxonomy, encoded.graph, *p) for p in pairs], bool)
    is_residual = Proposals(taxonomy, encoded).is_residual(np.r_[child, parent])
    is_excused = is_stated | is_repeat | is_residual.reshape(2, -1).any(axis=0)
    is_confirmed = dictionary.confirms(child, parent)
    moves = dictionary.moves[~dictionary.moves["is_below"]]
    better = np.r_[moves["better"], -1][rows_of(moves, child, parent)]

    is_a, relation = edges["is_a"], edges["relation"]
    is_doubted, is_denied = is_a < ACCEPTED, is_a < thresholds.denied
    heads = encoded.wording.heads
    has_head = heads[child] == heads[parent]
    is_rare_head = np.bincount(heads[: encoded.size])[heads[child]] <= _RARE_HEAD
    # The parent's other children must be several to speak against this one.
    is_outnumbered = (encoded.child_counts[parent] > _SIBLINGS) & ~has_head
    is_far_outnumbered = is_outnumbered & (encoded.child_counts[parent] > 2 * _SIBLINGS)
    is_part = (relation == "part_of") & encoded.has_definition[child]
    is_part &= (edges["part"] >= ACCEPTED) | (encoded.child_counts[child] == 0)
    words = encoded.wording.in_term[:, : len(encoded.wording.tokens.spellings)]
    has_all_words = paired(words[child], words[parent]) == words[parent].sum(axis=1)
    is_like_name = has_head & is_rare_head & ~has_all_words & edges["is_alike_in_name_only"]
    signs = {
        "dictionary": better >= 0,
        "synonym": is_doubted & (edges["paraphrase"] >= thresholds.paraphrase),
        "part_of": is_doubted & _are_defined_as_parts(taxonomy, encoded, child, parent)
        | is_denied & is_part,
        "modifier": (is_a < thresholds.accepted) & _is_odd_modifier(encoded, edges),
        "shared word": is_doubted & is_like_name,
        "siblings": is_denied & is_outnumbered & (edges["siblings_is_a"] >= thresholds.accepted),
        "many siblings": is_denied & is_far_outnumbered & (edges["siblings_is_a"] >= ACCEPTED),
        "second parent": (edges["misplaced"] > 0) & _is_rare_co_parent(encoded, child, parent),
    }
    reason = np.select(list(signs.values()), list(signs), "")
    relation = relation.mask(np.isin(reason, ["synonym", "part_of"]), reason)
    # A thesaurus may put a part under its whole.
    is_allowed = is_excused | is_confirmed
    is_allowed |= (relation == "part_of").to_numpy() & (taxonomy.is_strict is False)
    weights = np.select([is_repeat, is_confirmed], [0, _CONFIRMED_WEIGHT], 1)
    return edges.assign(
        **{name: edges[name] * weights for name in edges.filter(["score", "gross"])},
        relation=relation,
        reason=np.where(is_allowed, "", reason),
        is_excused=is_excused,
        better=np.where(is_allowed, -1, better),
    )


def _is_rare_co_parent(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray
) -> np.ndarray:
    """Whether the child has a parent in another branch too, in a file that is all but a tree."""
    has_several = encoded.parent_counts > 1
    if has_several.sum() - 1 > _RARE_CO_PARENTS * encoded.size:
        return np.zeros(len(child), bool)
    row, other = encoded.up[child].tocoo().coords
    own, graph = parent[row], encoded.graph
    is_apart = (other != own) & ~graph.is_under(own, other) & ~graph.is_under(other, own)
    return np.bincount(row, is_apart, len(child)) > 0


def _are_defined_as_parts(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray
) -> np.ndarray:
    """A part may be a kind of another part, or be one of many in a branch of parts."""
    language, families = encoded.encoder.language, encoded.down[parent]
    is_part = np.zeros(len(encoded.senses), bool)
    for index in np.union1d(families.indices, parent).tolist():
        is_part[index] = defines_a_part(taxonomy.concepts[index].plain_definition, language)
    return is_part[child] & ~is_part[parent] & (families @ is_part.astype(int) <= _PARTS_PER_FAMILY)


def _is_odd_modifier(encoded: EncodedTaxonomy, edges: pd.DataFrame) -> np.ndarray:
    """Whether the child, unlike most siblings, is named as "Blender Blades" is for "Blenders"."""
    child, parent = edges[PAIR].to_numpy().T
    is_odd = edges["is_modifier"].to_numpy() & ~encoded.has_definition[child]
    # Departments are named so by design: "Garden Tools" under "Garden".
    is_odd &= (encoded.child_counts[child] == 0) & (encoded.graph.levels[parent] > 0)
    wording, rows = encoded.wording, np.flatnonzero(is_odd)
    families = encoded.relatives["sibling"][parent[rows]].tocoo()
    sibling, shared = families.col, parent[rows][families.row]
    is_alike = paired(wording.shares[shared], wording.in_term[sibling]) > WHOLE
    is_alike &= wording.heads[sibling] != wording.heads[shared]
    counts = np.bincount(families.row, is_alike, len(rows))
    is_list = np.array([bool(_LIST.search(encoded.senses[row].term)) for row in child[rows]], bool)
    is_odd[rows] = (2 * counts <= encoded.child_counts[parent[rows]]) & ~is_list
    return is_odd
