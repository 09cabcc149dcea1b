from hypothesis import settings

# As plugins, these also reach the doctests.
pytest_plugins = ["isolation", "missing_extras", "miniature_wordnet", "small_models"]

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
