"""Names of places, which stand in brackets as often as authors' names do."""

_NAMES = """
africa america americas antarctica arctic asia atlantic australia balkans caribbean europe
mediterranean oceania pacific scandinavia earth north south east west northern southern eastern
western central middle latin united states kingdom new republic eu uk us usa uae ussr
afghanistan albania algeria angola arabia argentina armenia austria azerbaijan bangladesh belarus
belgium bolivia bosnia brazil britain bulgaria cambodia cameroon canada chile china colombia congo
costa_rica croatia cuba cyprus czechia denmark ecuador egypt el_salvador england estonia ethiopia
finland france georgia germany ghana greece greenland guatemala haiti holland honduras hungary
iceland india indonesia iran iraq ireland israel italy jamaica japan kazakhstan kenya korea kuwait
laos latvia lebanon libya lithuania malaysia mali mexico mongolia morocco mozambique myanmar nepal
netherlands new_zealand nicaragua nigeria norway oman pakistan palestine panama paraguay peru
philippines poland portugal qatar romania russia rwanda saudi scotland senegal serbia singapore
slovakia slovenia somalia spain sri_lanka sudan sweden switzerland syria taiwan tanzania thailand
tunisia turkey uganda ukraine uruguay uzbekistan venezuela vietnam wales yemen zambia zimbabwe
alaska california florida hawaii louisiana texas amsterdam athens bangkok beijing berlin brussels
cairo chicago delhi dubai hong_kong istanbul london los_angeles madrid moscow new_york paris rome
seoul shanghai stockholm sydney taipei tokyo toronto venice
"""

PLACES = frozenset(name.replace("_", " ") for name in _NAMES.split())
