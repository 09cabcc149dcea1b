"""Says which files make the package; pyproject.toml has the rest."""

from setuptools import find_packages, setup

MODELS = {f"taxorel_tf.{name}": f"checkpoints/{name}" for name in ("shipped", "multilingual")}

setup(
    packages=[*find_packages(include=["taxorel_tf*"]), *MODELS],
    package_dir=MODELS,
    package_data={
        "taxorel_tf": ["py.typed"],
        "taxorel_tf.checkpoint": ["format_1/*"],
        "taxorel_tf.review.page": ["scripts/*", "styles/*", "templates/*"],
        **{model: ["*", "curation/*"] for model in MODELS},
    },
)
