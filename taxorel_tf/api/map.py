"""Mapping one taxonomy onto another."""

import logging
from typing import Unpack

import pandas as pd

from taxorel_tf.api.arguments import check_count
from taxorel_tf.api.loading import ModelLike, model_for
from taxorel_tf.defaults import PARENTS_PER_TERM
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.curies import Prefixes, read_prefixes
from taxorel_tf.formats.mappings import MAPPING_SUFFIXES, is_mapping_set, write_mappings
from taxorel_tf.formats.outputs import check_output
from taxorel_tf.formats.taxonomy import ReadOptions, TaxonomyLike, read_taxonomy
from taxorel_tf.storage import PathLike, refuse_to_overwrite

log = logging.getLogger(__name__)


def map(
    source: TaxonomyLike,
    target: TaxonomyLike,
    *,
    top_k: int = PARENTS_PER_TERM,
    output: PathLike | None = None,
    prefixes: Prefixes = None,
    report: PathLike | None = None,
    decisions: PathLike | None = None,
    checkpoint: ModelLike = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Give each concept of `source` its equal in `target`, or else the nearest broader concept.

    Args:
        source: The taxonomy to map, as a file, a DataFrame or a `Taxonomy`. It may be flat.
        target: The taxonomy to map onto. To give it reading options of its own, pass the
            result of `read_taxonomy`.
        top_k: The most rows for a concept.
        output: A file to write. A name that ends in .sssom.tsv gets SSSOM, and one in .ttl, .nt,
            .rdf or .jsonld gets SKOS; both hold each concept's best match. Others get the table.
        prefixes: For SSSOM and SKOS, the IRI of each prefix, such as {"shop": "https://a.org/"}.
        report: An HTML page to write, on which to review the mappings.
        decisions: A file saved from that page. The concepts that it has decided are left out.
        checkpoint: A model's folder, or a loaded model; by default the one for the languages.
        **reading: `language`, `columns`, `sheet` and `encoding` of `source`, as for
            `read_taxonomy`.

    Returns:
        The columns of `place`, with the target's concept as `parent`, and `predicate`:
        "skos:exactMatch" or "skos:broadMatch". `score` is the chance that `parent` is right.

    >>> from taxorel_tf import Dictionary, load
    >>> shop = pd.DataFrame({"term": ["Pets", "Dogs", "Poodles"], "parent": ["", "Pets", "Dogs"]})
    >>> other = pd.DataFrame({"term": ["pet", "dog", "cat"], "parent": ["", "pet", "pet"]})
    >>> table = map(shop, other, top_k=1, checkpoint=load(dictionary=Dictionary(wordnet=False)))
    >>> table[["term", "predicate", "parent"]]
          term        predicate parent
    0     Pets  skos:exactMatch    pet
    1     Dogs  skos:exactMatch    dog
    2  Poodles  skos:broadMatch    dog
    """
    from taxorel_tf.curation.encodings import Encoder
    from taxorel_tf.curation.map.result import asserted, mapping_findings, summary
    from taxorel_tf.curation.map.run import map_concepts
    from taxorel_tf.review.decisions import undecided
    from taxorel_tf.review.decisions_file import read_review

    check_count("top_k", top_k)
    prefixes, earlier = read_prefixes(prefixes), read_review(decisions, job="map")
    mapped = read_taxonomy(source, needs_edges=False, **reading)
    onto = read_taxonomy(target, needs_edges=False)
    inputs = [mapped.source, onto.source, decisions]
    check_output(output, inputs, also=MAPPING_SUFFIXES)
    if earlier.decisions and output is not None and is_mapping_set(output):
        raise TaxorelError(
            f"{output}: would lack the mappings that are already decided; `apply` writes those"
        )
    if report is not None:
        refuse_to_overwrite(report, [*inputs, output])

    model = model_for(mapped, onto, checkpoint=checkpoint, language=reading.get("language"))
    table = map_concepts(mapped, onto, Encoder(model), top_k)
    log.info(summary(table))
    if report is not None or earlier.decisions:
        findings = undecided(mapping_findings(table), earlier.decisions)
        is_open = table["id"].isin({one.id for one in findings})
        if earlier.decisions:
            log.info("%d of them are decided, and left out", table["id"][~is_open].nunique())
        table = table[is_open].reset_index(drop=True)
    if report is not None:
        from taxorel_tf.review.page import write_page

        write_page(
            report, findings, onto, job="map", earlier=earlier, source=mapped, reading=reading
        )
    if output is not None:
        rows = asserted(table) if is_mapping_set(output) else table
        write_mappings(rows, output, source=mapped.source, target=onto.source, prefixes=prefixes)
    return table
