"""The function words and endings by which a language negates a clause and tells who does what to whom."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from morphindex.text.languages import ACCENTS_MAKE_LETTERS

CAPITALISED = "[A-Z].*"


class Grammar(NamedTuple):
    """Each text is a list of words, any of which may be a regular expression."""

    negators: str = ""
    withouts: str = ""  # negators that open a clause of their own
    refusals: str = ""  # words that may agree with a negator, but contradict nothing
    finals: str = ""  # words whose suffix negates only at the end of a clause
    idioms: str = ""  # a negator and its neighbour, with _ between, that deny nothing
    opposites: str = ""  # words with a negative affix; the group is the rest
    positives: str = ""  # and those with its counterpart: hopeful beside hopeless
    conjunctions: str = ""

    articles: str = ""
    pronouns: str = ""  # an entry for each, with all its cases
    nominatives: str = ""  # articles and pronouns that show a subject
    obliques: str = ""  # and those that show an object
    adpositions: str = ""  # an entry for each
    agents: str = ""  # the "by" of a passive
    passives: str = ""  # what a clause must have for that reading
    auxiliaries: str = ""
    dummies: str = ""  # auxiliaries that only carry a negation or a question
    adverbs: str = ""  # with nouns of time, which move as freely
    mutual: str = ""  # words that relate two things alike in both directions
    cases: str = ""  # an entry for each case that shows in a noun
    nouns: str = ""  # words whose shape shows a noun

    postpositions: bool = False
    fixed_order: bool = False  # where no case shows, the word before the verb is its subject
    verb_first: bool = False  # or else the word after it

    @property
    def shows_nouns(self) -> bool:
        """By their shape, or by an article with a case."""
        return bool(self.nouns or self.obliques)


class WordList:
    """A list from a `Grammar`. Its words may be written without their accents."""

    def __init__(self, entries: str, lang: str) -> None:
        self._entries = [re.compile(_with_bare(entry, lang)) for entry in entries.split()]
        self.match = re.compile("|".join(entry.pattern for entry in self._entries) or "(?!)").fullmatch

    def base(self, word: str) -> str | None:
        """What the matching entry's group holds."""
        found = self.match(word)
        return found and found[found.lastindex or 0]

    def place(self, word: str) -> int:
        """That of the first entry that matches, from 1, or 0."""
        return next((at for at, entry in enumerate(self._entries, 1) if entry.fullmatch(word)), 0)


def grammar_of(lang: str) -> Grammar:
    return _GRAMMARS.get(lang, Grammar())


@cache
def word_list(entries: str, lang: str) -> WordList:
    return WordList(entries, lang)


def _with_bare(entry: str, lang: str) -> str:
    bare = "".join(sign for sign in unicodedata.normalize("NFD", entry) if not unicodedata.combining(sign))
    return entry if bare == entry or len(entry) == 1 or lang in ACCENTS_MAKE_LETTERS else f"{entry}|{bare}"


def spelled_out(word: str, lang: str) -> list[str]:
    """The words that an English contraction stands for."""
    if lang == "en" and (found := _NEGATED.fullmatch(word)):
        return [_SHORTENED.get(verb, verb) for verb in found.groups() if verb] + ["not"]
    if lang == "en" and (found := _CONTRACTED.fullmatch(word)):
        return [found[1], _SHORTENED[found[2]]]
    return [word]


def negated_verb(word: str, lemma_of: Callable[[str], str]) -> str | None:
    """The lemma of a Turkish verb with the negative suffix. The lemma tells gel-me-dik from sinema-dır."""
    if not (found := _NEGATIVE_SUFFIX.search(word)):
        return None
    root, lemma = word[: found.start()], lemma_of(word)
    for each in lemma, lemma_of(f"{root}mak"), lemma_of(f"{root}mek"):
        if len(each) <= len(root):
            return each
    return root if found["certain"] and lemma == word else None


def weak_grade(word: str, stem: str) -> str:
    """A Finnish stem without its last vowels and its consonant gradation: poika and poja- give poi."""
    if word.endswith("nen"):  # nainen, naisen
        return f"{word[:-3]}s"
    weak = stem.rstrip("aeiouyäö")
    for strong, plain in _GRADES:
        weak = strong.sub(plain, weak)
    return weak if len(weak) > 2 else stem


_GRADES = [
    (re.compile(f"(?:{strong})$"), weak)
    for strong, weak in (rule.split(">") for rule in "lt>ll nt>nn rt>rr nk>ng mp>mm tt|d>t pp?>v kk?> j>i".split())
]
_NEGATED = re.compile("(.*)n't|(do|does|did|is|are|was|were|has|have|had|could|would|should|must|ca|wo|ai)nt|(can)not")
_CONTRACTED = re.compile("(i|you|he|she|it|we|they|that|there|here|who|what)('(?:m|re|s|ve|ll|d))")
_SHORTENED = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_SHORTENED |= {"'m": "am", "'re": "are", "'s": "is", "'ve": "have", "'ll": "will", "'d": "would"}
_NEGATIVE_SUFFIX = re.compile(
    "(?<=..)(?:(?P<certain>m[ıiuü]yor|m[ae](?:m[ıi]ş|y[ae]c[ae][kğ]|m[ae]l[ıi]|d[ıi](?!r)))"
    "|m[ae](?:z|m?$|m[ae][ks]|d[ae]n$|y[ae]n|y[ıi]z$|y[ıi]n(?:[ıi]z)?$|y[ae]l[ıi]m|s[ıi]n(?:l[ae]r)?$|s[ae]))"
)

_GRAMMARS = {
    "en": Grammar(
        negators="not no never none nobody noone nothing nowhere neither nor non",
        withouts="without",
        refusals="(?:fail|reject|prohibit|prevent|avoid|lack|stop)(?:s|p?ed|p?ing)? (?:refus|declin)(?:e[sd]?|ing) "
        "den(?:y|ies|ied) instead rather hardly barely unable",
        idioms=r"not_only not_just no_doubt no_matter no_\d+ or_not nothing_but",
        opposites=r"(?:un|non)(?!der|i[tovqfs]|less)(.{4,}) dis(?!play|cover|charg|patch|miss|count|clos|pos)(.{4,}) "
        r"(?:in|im|il|ir)(.{2,}(?:bl[ey]|[ae]nt|al|ate|ive|ct|id|ar|ure|ite|ous|ane|ete)(?:ly)?) (.{3,})less",
        positives="(.{3,})ful",
        conjunctions="and or but nor because although though while whereas if unless when "
        "that which who since until so",
        articles="a an the this these those my your his its our their some",
        pronouns="i|me he|him she|her we|us they|them you",
        adpositions="of in on at to from into onto for by over under above below behind before after than against "
        "through towards? about across around inside outside off during up down along between among",
        agents="by",
        passives="is are was were be been being am gets? got",
        auxiliaries="is are was were be been being am do does did will would can could shall should may might must",
        dummies="do does did",
        adverbs=r"(?!(?:fami|ita|emi|.?[aeiou]l|ju|assemb|supp|rep|ral|butterf)ly).{3,}ly "
        "yesterday today tomorrow tonight now then here there often always sometimes soon again also still already "
        "just too very later once twice ever perhaps maybe however together away back home out well last next "
        "every morning evening night days? weeks? months? years? .{3,6}days?",
        mutual="with near beside next versus vs? marr(?:y|ies|ied) meets? met resembles? equals? borders? said says",
        fixed_order=True,
    ),
    "de": Grammar(
        negators="nicht nichts nie niemals niemand(?:e[mn])? nirgend(?:s|wo) kein(?:e[mnrs]?|s)? keine(?:swegs|rlei) "
        "keinesfalls weder",
        withouts="ohne",
        refusals="(?:ver)?weigert(?:en?)? (?:an)?statt kaum fehl(?:t|en|ten?) verboten",
        idioms="nicht_nur nicht_bloss oder_nicht",
        opposites="un(?!ter|fall)(.{4,}) (.{3,}?)s?los(?:e[mnrs]?)?",
        positives="(.{3,}?)s?(?:voll|reich)(?:e[mnrs]?)?",
        conjunctions="und oder aber sondern sowie dass weil obwohl während wenn ob denn bevor nachdem",
        articles="d(?:er|ie|as|en|em|es) (?:k?ein|mein|dein|sein|ihr|unser)(?:e[mnrs]?)? dies(?:e[mnrs]?)",
        pronouns="ich|mich|mir du|dich|dir er|ihn|ihm wir|uns sie|ihnen",
        nominatives="der dieser ich du er wir",
        obliques="de[nms] (?:k?ein|mein|dein|sein|ihr|unser|dies)e[nm] mich mir dich dir ihn ihm ihnen uns euch",
        adpositions="in|im|ins an|am|ans auf aus bei|beim nach von|vom zu|zum|zur für gegen durch über unter vor "
        "hinter um seit als",
        agents="von vom durch",
        passives="wird werden wurden? worden",
        auxiliaries="ist sind war waren bin bist sein hat haben habe hatten? wird werden wurden? worden kann können "
        "muss müssen soll sollen will wollen sich",
        adverbs="gestern heute morgens? abends? jetzt dann hier dort oft immer bald wieder auch noch schon leider "
        "(?:mon|diens|donners|frei|sams|sonn)?tage? mittwoch nacht wochen? wochenende monate? jahre? sommer winter mal "
        "(?:vor|nach)?mittag stunden? minuten? zeit anfang ende frühling herbst (?:letzt|nächst|jed|ganz)e[nrs]?",
        mutual="mit neben wie ist sind war waren heiratete?n? trifft traf treffen ähnelt gleicht sagte?",
        nouns=CAPITALISED,
    ),
    "el": Grammar(
        negators="δεν? μην? όχι ούτε μήτε ουδέποτε ουδείς",
        withouts="χωρίς δίχως",
        refusals="αρνήθηκ.+ αρνείται απέτυχ.+ αντί απαγορεύ.+",
        idioms="όχι_μόνον? ή_όχι",
        opposites="αν([αεηιουω].{4,}) α(?!πο|να|ντι)(.{5,})",
        conjunctions="και κι ή αλλά όμως είτε ότι πως που επειδή γιατί ενώ αν όταν αφού",
        articles="ο η το οι τα τον την τη τους τις του της των ένας? έναν μια ενός μιας",
        pronouns="εγώ|εμένα εσύ|εσένα εμείς|εμάς εσείς|εσάς αυτός|αυτόν",
        nominatives="ο η οι ένας εγώ εσύ εμείς εσείς αυτός",
        obliques="τον την τη τους τις του της των έναν ενός μιας εμένα εσένα εμάς εσάς αυτόν",
        adpositions="σε|στ(?:ον?|ην?|α|ους|ις) από για προς κατά μετά πριν μέχρι",
        agents="από",
        passives=".+(?:[θτφχ]ηκ(?:ε|αν)|[εαι]ται|νται|θεί)",
        auxiliaries="είναι ήταν έχει έχουν είχε είχαν θα να",
        adverbs="ε?χθες χτες σήμερα αύριο απόψε τώρα τότε εδώ εκεί συχνά πάντα ποτέ ξανά πάλι ήδη ακόμ[αη] πολύ "
        "γρήγορα αργά .{3,}ως πρωί βράδυ μεσημέρι απόγευμα νύχτα η?μέρα ε?βδομάδα μήνα χρόνο καλοκαίρι χειμώνα "
        "δευτέρα τρίτη τετάρτη πέμπτη παρασκευή σάββατο.* κυριακή περασμέν. επόμεν. φορά ώρα",
        mutual="με δίπλα σαν παντρεύ.+ συνάντησε συναντά μοιάζει είπε είναι ήταν",
        fixed_order=True,
    ),
    "tr": Grammar(
        negators="değil.* yok(?:tur|tu[mnk]?|muş|um|sun|uz|lar)?",
        refusals="redde[dt].+ yerine yasak.*",
        finals=".+m[ae][mz]?",
        opposites="(.{2,})s[ıiuü]z(?:d[ıiuü]r?)?",
        positives="(.{2,})l[ıiuü](?:d[ıiuü]r?)?",
        conjunctions="ve veya ama fakat ancak yahut çünkü ki eğer",
        articles="bir bu şu",
        adpositions="tarafından için",
        agents="tarafından",
        passives="tarafından",
        auxiliaries="m[ıiuü] d[ae] idi",
        adverbs="dün bugün yarın şimdi sonra önce hep hiç asla çok hemen yine artık sabah akşam gece gün hafta yıl",
        mutual="ile gibi",
        cases=".+[dt][ae]n .+[dt][ae] .+[ıiuü]n .+l[ae] .+[ae] .+[ıiuü]",
        postpositions=True,
    ),
    "fi": Grammar(
        negators="(?:ett|joll|ell|miks|vaikk|mutt)?(?:en|et|ei|emme|ette|eivät)(?:kä|kö|pä|hän)? äl(?:ä|kää|köön)",
        withouts="ilman",
        refusals="kieltäyty.+ epäonnistu.+ puuttu.+ sijaan tuskin",
        idioms="ei_vain ei_ainoastaan ei_pelkästään",
        opposites="epä(.{4,}) (.{3,})(?:t[oö]n|tt[oö]m.+)",
        positives="(.{3,})lli(?:nen|s.+)",
        conjunctions="ja tai mutta vaan sekä vai eikä että ettei koska kun jos vaikka joka jotka",
        pronouns="minä|minu(?:[ant]|ll[ae]|sta) sinä|sinu(?:[ant]|ll[ae]|sta) hän(?:tä|e[nt]|ell[äe]|estä)?",
        auxiliaries="on ovat oli olivat ole olen olet ollut olleet",
        adverbs="eilen tänään huomenna nyt sitten täällä siellä usein aina koskaan pian taas myös vielä jo .{3,}sti",
        mutual="kanssa",
        cases=".+ss[aä] .+ll[aä] .+lt[aä] .+lle .+ksi .+(?<!ne)n .+[aä]",
    ),
    "ar": Grammar(
        negators="[وف]?(?:لا|لم|لن|ليس(?:ت|ا|وا)?|لست|لسنا|لستم|ما|غير|مش) الغير [وبل]?عدم",
        withouts="و?(?:ب?دون|بلا)",
        refusals="[ول]?[يت]?(?:رفض|فشل|عجز|منع|عارض)(?:ت|ه|وا)? امتنعت? نف[ىت] و?بدلا?",
        # ما negates only at the head of a clause, before a verb.
        idioms=r"[وف]?(?:لا|لم|ما)_(?:[يت]زال|[يت]زل|زال|زالت|بد|سيما|دام|مفر|شك|سبيل) غير_أن.* و?ليس_فقط أ[مو]_لا "
        r"(?!لكن|ال|أنا_|هو_|هي_)[^_]+_ما [وف]?ما_(?:ال.+|هو|هي|هذا|هذه|إذا|بين|اسم.*|رأي.*)",
        conjunctions="و أو ثم و?لكن(?:ه|ها|هم)? بل أم لأن(?:ه|ها|هم)? أن(?:ه|ها|هم)? بينما "
        "إذا عندما حيث الذي التي الذين",
        articles="هذا هذه ذلك تلك هؤلاء",
        adpositions="في من إلى على عن حتى فوق تحت خلف وراء أمام بعد قبل ضد نحو عند داخل خارج",
        agents="قبل بواسطة",
        passives="و?تمت? يتم بواسطة",
        auxiliaries="كان كانت كانوا يكون تكون قد لقد سوف إن هو هي هم هناك",
        adverbs="ب?(?:ال)?أمس اليوم يوم غدا الآن البارحة الليلة هنا دائما أحيانا أيضا أبدا جدا بسرعة ببطء بهدوء سريعا "
        "كثيرا قليلا أخيرا مبكرا متأخرا فجأة (?:ال)?(?:صباحا?|مساء|ليلا?|أسبوع|شهر|عام|سنة) "
        "ال(?:ماضي|قادم|مقبل)ة? ال(?:سبت|أحد|اثنين|ثلاثاء|أربعاء|خميس|جمعة)",
        mutual="مع بجانب مثل [يت]?تزوجت? [يت]?قابلت? التقى التقت [يت]شبه قالت? هو هي",
        cases="لل.+ بال.+ .+ا",
        nouns="ال.{2,}",
        fixed_order=True,
        verb_first=True,
    ),
    "fr": Grammar(negators="ne n pas jamais aucune? rien ni", withouts="sans", conjunctions="et ou mais"),
    "es": Grammar(negators="no nunca jamás nadie nada ningun[oa]? ni tampoco", withouts="sin", conjunctions="y o pero"),
    "it": Grammar(negators="non mai nessun[oa]? niente nulla", withouts="senza", conjunctions="o ma"),
    "pt": Grammar(negators="não nunca jamais ninguém nada nenhuma? nem", withouts="sem", conjunctions="ou mas"),
    "nl": Grammar(negators="niet geen nooit niemand niets nergens", withouts="zonder", conjunctions="en of maar"),
    "sv": Grammar(negators="inte ej aldrig ing(?:en|et|a|enting)", conjunctions="och eller men"),
    "pl": Grammar(negators="nie nigdy", withouts="bez", conjunctions="i lub ale"),
    "ru": Grammar(negators="не нет ни нельзя", withouts="без", idioms="не_только", conjunctions="и или но а"),
    "uk": Grammar(negators="не ні немає?", withouts="без", idioms="не_(?:тільки|лише)", conjunctions="і та або але а"),
}
