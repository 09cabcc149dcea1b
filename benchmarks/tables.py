"""Print Markdown tables of the results in checkpoints/, published figures beside measured ones."""

import json
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev

import pandas as pd

from taxorel_tf.cli.running import Parser, run_main

SETS = {
    "bless": "BLESS",
    "concept_graph": "Concept Graph (stand-in)",
    "animal": "Animal (stand-in)",
    "plant": "Plant (stand-in)",
}
SPLITS = ("random", "lexical")

# Sheng et al., Table 1: train, test and validation pairs, for the random and the lexical split.
PUBLISHED_SIZES = {
    "bless": ((12459, 2376, 404), (757, 675, 103)),
    "concept_graph": ((58484, 19610, 4079), (29475, 7808, 2095)),
    "animal": ((5614, 1942, 407), (3784, 1021, 249)),
    "plant": ((5534, 1610, 305), (2933, 861, 169)),
}
# Tables 2 and 3, in thousandths: for each of SETS, P R F at 200 (random), then mean P R F (lexical).
PUBLISHED = {
    "word2vec_svm": "719 693 706 702 648 674|750 629 684 699 608 650|796 706 748 785 674 725|817 730 771 708 623 663",
    "ddm_svm": "839 744 789 785 684 731|889 669 763 764 675 717|706 620 660 655 521 580|759 695 726 712 517 599",
    "dwnn_svm": "914 677 778 792 545 646|930 697 797 885 640 743|893 714 794 820 550 658|916 705 797 875 689 771",
    "unsupervised": "654 590 620 675 541 601|731 557 632 702 607 651|897 625 737 730 510 600|827 650 728 702 609 652",
    "paper_subinput": "675 659 670 621 600 610|683 623 652 608 572 589|693 747 719 617 404 488|677 722 699 618 689 652",
    "paper_concat": "864 719 785 803 677 735|874 760 813 760 679 717|877 707 783 734 637 682|895 699 785 752 645 694",
    "paper": "871 723 790 811 694 748|899 775 832 854 728 786|914 755 827 892 697 783|920 799 855 881 692 775",
}
PAPER_MEASURES = {
    "random": ("precision_at_200", "recall_at_200", "f1_at_200"),
    "lexical": ("mean_precision", "mean_recall", "mean_f1"),
}
EOANN_SETS = {
    "wordnet31": ("WordNet 3.1 (a sample)", "634,330"),
    "persian": ("Persian (stand-in for FarsNet)", "322,554"),
    "root09": ("ROOT09", "12,762"),
    "evalution": ("EVALution", "7,378"),
}
EOANN_PUBLISHED = {
    **{("root09", "eoann"): 0.868, ("root09", "rbf_svm"): 0.814, ("root09", "ksim"): 0.723},
    **{("evalution", "eoann"): 0.655, ("evalution", "rbf_svm"): 0.6, ("evalution", "ksim"): 0.505},
    **{("wordnet31", "eoann"): 0.768, ("persian", "eoann"): 0.894},
}
# Weighted F1 in Pitarch et al. (2023): RoBERTa-large's, and KEML's on K&H+N.
BEST_PUBLISHED = {
    "bless": 0.956,
    "khn": 0.993,
    "root09": 0.937,
    "evalution": 0.771,
    "cogalexv": 0.763,
}


def result(*path: str) -> dict[str, float]:
    file = Path("checkpoints", *path[:-1], f"{path[-1]}.json")
    return json.loads(file.read_text()) if file.exists() else {}


def decimal(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}".removeprefix("0")


def cell(found: dict[str, float], *measures: str) -> str:
    return " ".join(decimal(found[name]) for name in measures) if found else "not run"


def f1_with_interval(found: dict[str, float]) -> str:
    if not found:
        return "not run"
    return f"{cell(found, 'f1')} ({cell(found, 'f1_low')}–{cell(found, 'f1_high')})"


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def sizes(name: str, split: str) -> list[int]:
    summary = pd.read_csv(f"data/{name}/summary.tsv", sep="\t").set_index(["split", "part"])
    return [int(summary["pairs"][split, part]) for part in ("train", "test", "val")]


def counts(numbers: Iterable[int]) -> str:
    return " / ".join(f"{number:,}" for number in numbers)


def first_paper() -> None:
    show(
        "Table 1: pairs for training / test / validation",
        ["Set", "Split", "Published", "Here"],
        (
            [title, split, counts(published), counts(sizes(name, split))]
            for name, title in SETS.items()
            for split, published in zip(SPLITS, PUBLISHED_SIZES[name], strict=True)
        ),
    )
    header = ["Method"]
    for measure in ("Random, @200", "Lexical, mean"):
        header += [f"{measure} P R F: published", "measured", "F1 (95%)", "AP", "Terms covered"]
    for index, (name, title) in enumerate(SETS.items()):
        rows = []
        extra = ("siamese", "printed_rate", "crossed") if name == "bless" else ()
        for method in (*PUBLISHED, *extra):
            published = PUBLISHED.get(method, "|||").split("|")[index].split()
            row = [f"`{method}`".replace("printed_rate`", "paper` at the printed rate")]
            for split, own in zip(SPLITS, (published[:3], published[3:]), strict=True):
                found = result(name, split, method)
                row += [" ".join(f".{n}" for n in own), cell(found, *PAPER_MEASURES[split])]
                covered = f"{found['terms_covered'] / found['terms']:.0%}" if found else ""
                row += [f1_with_interval(found), cell(found, "average_precision"), covered]
            rows.append(row)
        y_only = ["y alone"]
        for found in (result(name, split, "paper") for split in SPLITS):
            y_only += [
                "",
                "",
                cell(found, "y_only_f1"),
                cell(found, "y_only_average_precision"),
                "",
            ]
        show(f"Table {3 if index < 2 else 2}: {title}", header, [*rows, y_only])


def second_paper() -> None:
    show(
        "EoANN's Table 1: pairs",
        ["Set", "Published", "Here, training / test / validation"],
        ([title, size, counts(sizes(name, "naive"))] for name, (title, size) in EOANN_SETS.items()),
    )

    def rows(names: Sequence[str], methods: Sequence[str], other_split: str) -> Iterable[list[str]]:
        for name in names:
            for method in methods:
                yield [
                    *(
                        EOANN_SETS[name][0],
                        f"`{method}`",
                        decimal(EOANN_PUBLISHED.get((name, method))),
                    ),
                    *(
                        cell(result(name, s, method), "weighted_f1", "macro_f1")
                        for s in ("naive", other_split)
                    ),
                ]
            found = (result(name, split, "eoann") for split in ("naive", other_split))
            yield [
                EOANN_SETS[name][0],
                "y alone",
                "",
                *(cell(f, "y_only_weighted_f1", "y_only_macro_f1") for f in found),
            ]

    header = ["Set", "Method", "Published F1", "90/10 split: weighted, macro F1"]
    methods = ("eoann", "eoann_cnn", "eoann_lstm", "rbf_svm", "ksim")
    show(
        "EoANN's Table 2",
        [*header, "Standard split"],
        rows(("root09", "evalution"), methods, "standard"),
    )
    show(
        "EoANN's Table 3, with WordNet",
        [*header, "Inverses on one side"],
        rows(("persian", "wordnet31"), methods[:1], "inverses_together"),
    )


def relation_f1(found: dict[str, float], name: str) -> str:
    """Weighted F1; CogALex-V's own measure leaves out the class RANDOM."""
    if not found or name != "cogalexv":
        return cell(found, "weighted_f1")
    labels = ("ANT", "HYPER", "PART_OF", "SYN")
    total = sum(found[f"f1_of_{label}"] * found[f"pairs_of_{label}"] for label in labels)
    return decimal(total / sum(found[f"pairs_of_{label}"] for label in labels))


def transformer() -> None:
    tracks = ("transformer_shipped", "transformer_base")
    titles = ["WordNet-informed", "Definitions only"]
    show(
        "Is-a: F1 (95% interval)",
        ["Set", "Split", *titles, "`paper`", "y alone"],
        (
            [
                *(
                    title,
                    split,
                    *(f1_with_interval(result(name, split, track)) for track in tracks),
                ),
                cell(result(name, split, "paper"), "f1"),
                cell(result(name, split, tracks[0]), "y_only_f1"),
            ]
            for name, title in (SETS | {"hypenet": "HypeNET"}).items()
            for split in SPLITS
        ),
    )
    show(
        "Relations: weighted F1 on the standard splits",
        ["Set", "Best published", *titles, "y alone"],
        (
            [
                *(
                    name,
                    decimal(published),
                    *(relation_f1(result(name, "standard", t), name) for t in tracks),
                ),
                ""
                if name == "cogalexv"
                else cell(result(name, "standard", tracks[0]), "y_only_weighted_f1"),
            ]
            for name, published in BEST_PUBLISHED.items()
        ),
    )
    variants = {
        "The whole model, fine-tuned": result("bless", "lexical", tracks[0]),
        "First senses only": result("bless", "first_sense", tracks[0]),
        "No definitions": result("bless", "no_definitions", tracks[0]),
        "No pretraining (`--init=base`)": result("bless", "lexical", tracks[1]),
        "No fine-tuning": result("untuned", "bless"),
    }
    show(
        "Ablation on BLESS's lexical split",
        ["Model", "F1 (95%)", "AP"],
        (
            [name, f1_with_interval(found), cell(found, "average_precision")]
            for name, found in variants.items()
        ),
    )


def best() -> None:
    def row(name: str, published: float) -> list[str]:
        alone = [result(name, "standard", one) for one in ("transformer_shipped", "cross_encoder")]
        joined = result(name, "standard", "ensemble")
        found = [*alone, joined.get("ensemble", {}), joined.get("looked_up", {})]
        return [name, decimal(published), *(relation_f1(one, name) for one in found)]

    show(
        "The best configuration: weighted F1",
        ["Set", "Best published", "`transformer`", "RoBERTa", "Both", "Both, with edges looked up"],
        (row(name, BEST_PUBLISHED[name]) for name in ("cogalexv", "evalution", "root09")),
    )


def spread(values: Sequence[float]) -> str:
    deviation = f" ± {decimal(stdev(values))}" if len(values) > 1 else ""
    return decimal(fmean(values)) + deviation


def full_length_rows(names: Sequence[str], measures: Sequence[str]) -> Iterator[list[object]]:
    """Each cell's runs, their mean number of epochs, and the mean and deviation of each measure."""
    for name in names:
        cells = {file.parent for file in Path("checkpoints/full", name).glob("*/*/*.json")}
        for folder in sorted(cells):
            runs = pd.DataFrame(json.loads(file.read_text()) for file in folder.glob("*.json"))
            titles = [name, folder.parent.name, f"`{folder.name}`"]
            yield [
                *titles,
                len(runs),
                round(runs["epochs"].mean()),
                *(spread(runs[m]) for m in measures),
            ]


def full_length() -> None:
    header = ["Set", "Split", "Method", "Runs", "Epochs", "Validation F1"]
    show(
        "The first paper, to early stopping: mean ± standard deviation",
        [*header, "F@200", "Mean F", "F1", "Macro F1", "AP", "F1 of y alone"],
        full_length_rows(
            ["bless"],
            ["val_f1", "f1_at_200", "mean_f1", "f1", "macro_f1", "average_precision", "y_only_f1"],
        ),
    )
    show(
        "The second paper, to early stopping: mean ± standard deviation",
        [*header, "Weighted F1", "Macro F1", "Accuracy", "y alone"],
        full_length_rows(
            ["root09", "evalution", "persian"],
            ["val_f1", "weighted_f1", "macro_f1", "accuracy", "y_only_weighted_f1"],
        ),
    )


TABLES = {
    "papers": (first_paper, second_paper),
    "full": (full_length,),
    "transformer": (transformer,),
    "best": (best,),
}


def main(flags: Namespace) -> None:
    for tables in TABLES[flags.tables]:
        tables()


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("tables", choices=TABLES)
    run_main(main, parser)
