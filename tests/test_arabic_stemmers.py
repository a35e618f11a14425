"""The Arabic stemmers of the second paper."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from morphindex.errors import MissingExtraError, StemmerError
from morphindex.stemmers.arabic import khoja_root
from morphindex.stemmers.registry import find_stemmer
from morphindex.sts.choices import PAPER_STEMMERS

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:farasa")

RUNNABLE = [name for name in PAPER_STEMMERS if name != "farasa-lemma"]
WORDS = (
    "الكتاب والكتاب يكتبون المدرسة بالسكين تمشي النساء فتيات يتسابق الرجال مستديرة الأطفال سيارة قال يقول "
    "وصل ميزان استقلال بيته لهم أكلوا الماء يرمي دعا فيه ولد كان بين تقطع يعزف امرأة لحما قطة الباب"
).split()


def installed(name):
    try:
        return find_stemmer(name, "ar")
    except MissingExtraError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("name", RUNNABLE)
def test_a_stemmer_joins_forms_and_leaves_other_scripts(name):
    stems = installed(name).stem(["الرجل", "رجل", "المدرسة", "paris", "2017"])
    assert stems[0] == stems[1] != stems[2]
    assert stems[3:] == ["paris", "2017"]
    with pytest.raises(StemmerError, match="for Arabic"):
        find_stemmer(name, "de")


@pytest.mark.parametrize("name", RUNNABLE)
def test_stems_depend_on_neither_threads_nor_order(name):
    stemmer = installed(name)
    with ThreadPoolExecutor(3) as pool:
        forward, backward, again = pool.map(stemmer.stem, [WORDS, WORDS[::-1], WORDS])
    assert forward == backward[::-1] == again


@pytest.mark.parametrize("name", ["tashaphyne-root", "alkhalil", "qalsadi"])
def test_stems_do_not_depend_on_the_hash_seed(name):
    code = f"from morphindex.stemmers.registry import *; print(ascii(find_stemmer({name!r}, 'ar').stem({WORDS!a})))"
    expected = ascii(installed(name).stem(WORDS))
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "1"}, capture_output=True)
    assert done.stdout.decode().strip() == expected


@pytest.mark.parametrize(
    ("word", "root"),
    [
        ("والمكتبات", "كتب"),
        ("يستخدمون", "خدم"),
        ("انتقال", "نقل"),
        ("قال", "قول"),
        ("رمى", "رمي"),
        ("المد", "مدد"),
        ("سؤال", "سءل"),
        ("يدحرج", "دحرج"),
        ("تلفزيون", None),
    ],
)
def test_khoja_finds_the_root_by_affixes_and_patterns(word, root):
    assert khoja_root(word, {"كتب", "خدم", "نقل", "قول", "رمي", "مدد", "سءل", "دحرج"}) == root


def test_farasas_lemmatiser_is_not_imitated():
    with pytest.raises(StemmerError, match="command:PROGRAM"):
        find_stemmer("farasa-lemma", "ar")


def test_distortion_and_audit_take_them(index_of):
    installed("khoja")
    index = index_of(
        [f"{a} {b} {c}" for a in ("قرأ", "فتح") for b in ("الكتاب", "كتاب", "مكتب") for c in WORDS[3:9]], "ar"
    )
    assert index.distortion(stemmer="khoja", min_count=1)[0].distortion is not None
    assert {row.stem for row in index.stems(stemmer="khoja") if "كت" in row.word} == {"كتب"}
    assert index.audit(stemmer="khoja").columns[:4] == ("stem", "word1", "word2", "score")
