import logging
from concurrent.futures import ThreadPoolExecutor

from taxorel_tf.array_cache import ArrayCache


def test_runs_share_a_cache_and_models_do_not(tmp_path, caplog):
    def run(number):
        for step in range(20):
            ArrayCache(tmp_path / "cache", "model").put({bytes([number, step]): b"value"})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    keys = [bytes([number, step]) for number in range(4) for step in range(20)]
    assert ArrayCache(tmp_path / "cache", "model").get(keys) == [b"value"] * 80
    assert ArrayCache(tmp_path / "cache", "another").get(keys) == [None] * 80
    assert not caplog.records


def test_a_cache_that_cannot_be_written_is_passed_over(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = ArrayCache(tmp_path / "file" / "cache", "model")
    cache.put({b"key": b"value"})
    assert cache.get([b"key"]) == [None]
    assert [record.levelno for record in caplog.records] == [logging.WARNING]
