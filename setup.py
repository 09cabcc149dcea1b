"""Says which files make the package; pyproject.toml has the rest."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["taxorel_tf*"]), "taxorel_tf.shipped"],
    package_dir={"taxorel_tf.shipped": "checkpoints/shipped"},
    package_data={
        "taxorel_tf": ["py.typed"],
        "taxorel_tf.checkpoint": ["format_1/*"],
        "taxorel_tf.review.page": ["scripts/*", "styles/*", "templates/*"],
        "taxorel_tf.shipped": ["*", "curation/*"],
    },
)
