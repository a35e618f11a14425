"""Arabic words beyond their stems: particles, roots and everyday synonyms."""

import re
from collections.abc import Container, Mapping
from functools import cache

from morphindex.text.normalisation import fold

_ARTICLE = re.compile("^(?:[وف]?(?:[بك]?ال|لل)(?=..))")
_AFFIXES = [
    re.compile(f"{_ARTICLE.pattern}|^و(?=...)"),
    re.compile("(?<=...)(?:هما|ها|هم|هن|نا|كم|ه)$"),
    re.compile("(?<=..)(?:تان|تين|ات|ان|ون|ين|وا|ية|ة|ي|ت|ا)$"),
]
_VOWELS = re.compile("[اويةء]")
_ENDINGS = ["", *"ا ان ين ون ات ن ة ه ها هم".split()]

# Model-written. Verbs are in the imperfect, and a broken plural is listed beside its singular.
_SYNONYMS = """
امرأة مرأة نساء نسوة سيدة أنثى إناث | صبي صبية ولد أولاد فتى فتيان غلام | فتاة فتيات بنت بنات طفلة | طفل أطفال رضيع
شخص أشخاص ناس أناس إنسان بشر أفراد | شاب شباب شبان مراهق | عجوز مسن كهل | والد أب | والدة أمهات | أخ شقيق إخوة
أخت شقيقة | صديق أصدقاء رفيق رفاق | عائلة أسرة | مجموعة جماعة حشد حشود جمهور | معلم مدرس أستاذ | طالب طلاب تلميذ تلاميذ
طبيب أطباء دكتور | جندي جنود عسكري | طباخ طاهي طهاة | زبون زبائن عميل عملاء | عامل عمال موظف | رئيس زعيم قائد
منزل منازل بيت بيوت مسكن | مبنى مباني بناية عمارة | غرفة غرف حجرة قاعة | جدار جدران حائط | سياج سور | باب بوابة
نافذة نوافذ شباك | سلم سلالم درج | طاولة منضدة مائدة | كرسي كراسي مقعد مقاعد | أريكة كنبة | سرير فراش
متجر متاجر محل دكان | شارع شوارع طريق طرق درب | حديقة حدائق منتزه متنزه بستان | حقل حقول مرج | ساحة باحة فناء ميدان
مدينة مدن بلدة | دولة دول بلد بلاد بلدان | مكان أماكن موقع منطقة مناطق | بحر محيط | شاطئ شواطئ ساحل | ماء مياه
بركة مسبح | جبل جبال تل تلة تلال | صخرة صخور حجر حجارة أحجار | ثلج ثلوج جليد | غيوم غيمة سحاب سحابة | نار حريق لهب
عشب أعشاب حشيش | زهرة زهور أزهار وردة ورود | حصان أحصنة خيل خيول فرس جواد | قط قطط هرة | طائر طيور طير عصفور عصافير
سيارة مركبة عربة | حافلة باص | قارب قوارب زورق سفينة سفن | هاتف جوال تلفون | حاسوب كمبيوتر حاسب | تلفاز تلفزيون
قيثارة غيتار جيتار قيتار | صورة صور لوحة | حقيبة حقائب شنطة | صندوق صناديق علبة | وعاء أوعية إناء | صحن طبق أطباق
كوب أكواب كأس فنجان | زجاجة قنينة قارورة | طعام أطعمة غذاء وجبة | ملابس ثياب لباس زي أزياء | سروال سراويل بنطال بنطلون
فستان فساتين ثوب | سترة معطف جاكيت | لافتة لوحات علامة إشارة | مال أموال نقود | سعر أسعار ثمن تكلفة
سنة سنوات عام أعوام | حرب معركة قتال
وظيفة مهنة | مشكلة مشاكل معضلة | سؤال أسئلة استفسار | جواب إجابة | هدف أهداف غاية غرض | طريقة أسلوب وسيلة
اتفاق اتفاقية معاهدة | قانون قوانين تشريع | صحيفة صحف جريدة | خبر أخبار نبأ أنباء | قصة حكاية رواية | اختبار امتحان
مباراة مسابقة منافسة بطولة | حفل حفلة احتفال مهرجان | اجتماع لقاء | مرض أمراض داء | دواء أدوية علاج | موت وفاة مصرع
كبير ضخم هائل عملاق | صغير ضئيل | جميل وسيم جذاب | جيد حسن ممتاز رائع | سيئ رديء | سعيد مسرور فرح مبتهج | حزين كئيب
متعب مرهق | غني ثري | سهل بسيط | صعب عسير شاق | قديم عتيق | مهم هام | قذر متسخ وسخ | مزدحم مكتظ | فارغ خالي | مليء ممتلئ
كثير عديد عدة | بعض بضع بضعة | كل جميع كافة | قرب بجانب بجوار قريب جوار | خلف وراء | تحت أسفل | فوق أعلى | خلال أثناء
يمشي يسير يتمشى يتجول يتنزه | يركض يجري يعدو يهرول | يقفز يثب | يسبح يعوم | يطير يحلق | يتسلق يصعد | ينزل يهبط
يركب يمتطي يقود يستقل | يذهب يتجه يتوجه | يأتي يجيء يصل | يغادر يرحل يخرج | يعود يرجع | يعبر يجتاز | يجلس يقعد
ينام يغفو | يستلقي يرقد يتمدد | يستريح يرتاح يسترخي | يتحدث يتكلم يدردش يتحاور | يقول يصرح يذكر | يصرخ يصيح يهتف
ينظر يشاهد يراقب يحدق يتفرج يرى يتطلع | يسمع يستمع يصغي | يبحث يفتش | يجد يعثر | يرتدي يلبس | يحمل يمسك | يرمي يلقي يقذف
يسحب يجر | يقطع يقص | يكسر يحطم | يصب يسكب | يخلط يمزج | يطبخ يطهو يطهي | يأكل يتناول يلتهم | يشرب يحتسي | ينظف يغسل
يبني يشيد | يصلح يرمم | يغلق يقفل | يبدأ يشرع | ينتهي ينهي يكمل | يستعد يتأهب يتهيأ | يريد يود يرغب | يحب يعشق يهوى
يعطي يمنح | يشتري يبتاع | يستخدم يستعمل | يساعد يعاون | يطارد يلاحق | يتشاجر يتعارك يتقاتل | يعانق يحضن يحتضن
يفوز يربح ينتصر | يتدرب يتمرن | يعمل يشتغل | يعيش يسكن يقيم | يعتقد يظن | يعرف يدرك | يستطيع يتمكن | يخاف يخشى
يزيد يرتفع يزداد | ينخفض يتراجع ينقص | يموت يتوفى | يمنع يحظر | يختار ينتقي | يبقى يظل يمكث
"""


def without_affixes(word: str) -> str:
    """A folded word without its article, pronoun and ending."""
    for affix in _AFFIXES:
        word = affix.sub("", word)
    return word


def without_particles(word: str, shares: Mapping[str, float]) -> str:
    """Without و, ب or ل, where the folded words' `shares` of running text say that the letter is not the word's own."""
    while len(word) > 3 and word[0] in "وبل" and not _ARTICLE.match(word):
        whole = fold(word)
        rest = whole[1:]
        # A particle never follows the article, so a definite form is strong evidence of a whole word.
        if shares.get(rest, 0) + shares.get(f"ال{rest}", 0) <= shares.get(whole, 0) + 5 * shares.get(f"ال{whole}", 0):
            break
        word = word[1:]
    return word


def can_be_definite(word: str, listed: Container[str]) -> bool:
    """A folded word has the article, or is listed with it: it is a noun or an adjective."""
    return word.startswith("ال") or f"ال{word}" in listed


def consonants(stem: str) -> str:
    """Close to the root, which a broken plural or a participle shares where its stem differs."""
    bare = _VOWELS.sub("", stem)
    if len(bare) > 3 and bare[0] in "متن":
        return bare[1:]
    return bare if len(bare) > 1 else stem


def synonym_set(word: str) -> int:
    """The number of a folded word's set of synonyms, from 1, or 0."""
    sets = _synonym_sets()
    return sets.get(word) or sets.get(_ARTICLE.sub("", word), 0)


@cache
def _synonym_sets() -> dict[str, int]:
    listed = {word: at for at, words in enumerate(re.split("[|\n]", fold(_SYNONYMS)), 1) for word in words.split()}
    inflected = {
        base + ending: at
        for word, at in listed.items()
        for base in ([word, f"ت{word[1:]}"] if word[0] == "ي" else [re.sub("ة$", "ت", word)])
        for ending in (_ENDINGS if len(base) > 2 else [""])
    }
    return inflected | listed
