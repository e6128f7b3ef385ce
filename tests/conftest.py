import os

import pytest
from hypothesis import settings

import l1seg
from recipes.example import essays
from tests.helpers import write_jsonl

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("corpus") / "essays.jsonl", essays(per_cell=8))


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, corpus_file):
    folder = tmp_path_factory.mktemp("model")
    l1seg.train(corpus_file, folder)
    return folder
