"""The words of common scales, in English, German, French, Spanish, Italian, Portuguese and Dutch.

All are regular expressions for lower-case text without accents, and run from least to most.
"""

# ruff: noqa: E501

# Scales that are simply listed. Where two of them fit a column, the first is taken.
LADDERS = [
    ladder.strip().split("\n")
    for ladder in [
        "\nnever|none of the time|not at all|nie(mals)?|jamais|nunca|mai|nooit\n(almost|hardly) (n?ever)|very (rarely|seldom)|fast nie|sehr selten|presque jamais|casi nunca|quasi mai|quase nunca|bijna nooit\nrarely|seldom|infrequently|not (very )?often|(a )?little of the time|selten|rarement|raramente|raras? ve(z|ces)|pocas veces|zelden\noccasionally|once in a while|several days|gelegentlich|occasionnellement|ocasionalmente|de vez en cuando|af en toe\nsometimes|some of the time|manchmal|parfois|quelquefois|a veces|algunas veces|a volte|qualche volta|as vezes|soms\nabout half( of)? the time|more than half the days|fairly often|regularly|regelmassig|regulierement|regelmatig\noften|frequently|oft|haufig|souvent|a menudo|frecuentemente|con frecuencia|muchas veces|spesso|frequentemente|muitas vezes|vaak\nvery (often|frequently)|usually|most of the time|sehr (oft|haufig)|meistens|tres souvent|muy a menudo|molto spesso|meestal\n(almost|nearly) (always|every day)|fast immer|presque toujours|casi siempre|quasi sempre|quase sempre|bijna altijd\nalways|all( of)? the time|immer|toujours|siempre|sempre|altijd",
        "never|nie|jamais|nunca|mai|nooit\nrarely|less often|less than (once a year|yearly)|seltener\nyearly|annually|every year|once (a|per) year|jahrlich|annuel|anual(mente)?\n(a few|several) times (a|per) year|quarterly|less than (once a month|monthly)|vierteljahrlich|trimestr[ie]+l\nmonthly|once (a|per) month|every month|monatlich|mensuel|mensual(mente)?|maandelijks\n(a few|several) times (a|per) month|twice a month|fortnightly|less than (once a week|weekly)|mehrmals im monat\nweekly|every week|once (a|per) week|wochentlich|hebdomadaire|semanal(mente)?|wekelijks\n(a few|several|2.3) times (a|per) week|twice a week|most days|(almost|nearly) (every ?day|daily)|mehrmals (pro|in der) woche\ndaily|every ?day|once (a|per) day|taglich|quotidien|tous les jours|diari[oa](mente)?|dagelijks\n(a few|several) times (a|per) day|more than once a day|hourly|mehrmals taglich",
        "very (poor|bad)|terrible|awful|sehr schlecht|ungenugend|tres mauvaise?|muy mal[oa]?|pessim[oa]|muito (ruim|mau)|zeer slecht\npoor|bad|schlecht|mangelhaft|mauvaise?|mal[oa]?|scars[oa]|ruim|mau|slecht|onvoldoende\nbelow average|mediocre|ausreichend|matig\nfair|passable|regular|sufficiente|redelijk|voldoende\naverage|ok(ay)?|neutral|neither .*|acceptable|satisfactory|adequate|mittel(massig)?|befriedigend|moyen(ne)?|aceptable|discret[oa]|razoavel\nabove average|assez (bon(ne)?|bien)\ngood|gut|bon(ne)?|bien|buen[oa]|buon[oa]|bom|boa|goed\nvery good|great|sehr gut|tres (bon(ne)?|bien)|muy buen[oa]|molto buon[oa]|muito bo[ma]|zeer goed\nexcellent|premium|ausgezeichnet|hervorragend|excellente|excelente|eccellente|o?ttim[oa]|otim[oa]|uitstekend\noutstanding|exceptional|ideal",
        "none|not at all|not at all \\w+|not \\w+ at all|absent|keine?|gar nicht|uberhaupt nicht|aucune?|pas du tout|nada|ningun[oa]?|per niente|geen\nminimal|very little|not \\w+|not (very|so|too) \\w+|kaum|muy poco\nmild|slight|minor|light|a little( bit)?|little|slightly( \\w+)?|leicht|wenig|leger|legere|un peu|peu|leve|poco|pouco|licht\nsome|somewhat( \\w+)?|etwas|algo\nmoderate|moderately( \\w+)?|a moderate amount|massig|mittel|moderee?|moderad[oa]|moderat[oa]|matig\nquite a (bit|lot)|(quite|fairly) \\w+|moderately severe|important|ziemlich|assez|bastante|abbastanza\nsevere|major|serious|heavy|strong|a lot|much|very( \\w+)?|schwer|stark|sehr|beaucoup|grave|sever[oa]|mucho|molto|muito|ernstig\nextreme|critical|very severe|a great deal|extremely( \\w+)?|completely|ausserst|extremement|muchisimo",
        "xxs\nxs|(extra|x).?small|tiny\ns|small|klein|petite?|pequen[oa]|piccol[oa]\nm|medium|mittel|moyen(ne)?|median[oa]|medi[oa]\nl|large|big|gross|grande?|groot\nxl|(extra|x).?large|huge\nxxl|2xl\nxxxl|3xl",
        "none|no (formal )?(education|schooling|qualifications?)\nprimary( school| education)?|elementary( school)?\n(less than|some) high school( degree)?|middle school|lower secondary\nhigh school( degree| diploma| graduate)?|(upper )?secondary( school| education)?\nsome college.*|associate('?s)?( degree)?\nbachelor('?s)?( degree)?|college( degree| graduate)?|university|tertiary|higher( education)?\nmaster('?s)?( degree)?|(post)?graduate( degree)?\ndoctorate|doctoral( degree)?|ph\\.?d",
        "beginner|novice|basic|junior|first\nintermediate|mid|second\nadvanced|senior|third\nexpert|fourth",
        "mon(day)?|mo(ntag)?|lun(di|es|edi)?|segunda(.feira)?|seg|ma(andag)?\ntue(s|sday)?|tu|di(enstag|nsdag)?|mar(di|tes|tedi)?|terca(.feira)?|ter\nwed(nesday)?|we|mi(ttwoch|e|ercoles)?|mer(credi|coledi)?|quarta(.feira)?|qua|wo(ensdag)?\nthu(r|rs|rsday)?|th|do(nnerstag|nderdag)?|jeu(di)?|jue(ves)?|gio(vedi)?|quinta(.feira)?|qui\nfri(day)?|fr(eitag)?|ven(dredi|erdi)?|vie(rnes)?|sexta(.feira)?|vr(ijdag)?\nsat(urday)?|sa(mstag)?|sam(edi)?|sab(ado|ato)?|za(terdag)?\nsun(day)?|su|so(nntag)?|dim(anche)?|dom(ingo|enica)?|zo(ndag)?",
        "jan(uary?|uari|v|vier|eiro)?|ene(ro)?|gen(naio)?\nfeb(ruary?|ruari|rero|braio)?|fev(r|rier|ereiro)?\nmar(ch|z|s|zo|co)?|mrz|maart|mrt\napr(il|ile)?|avr(il)?|abr(il)?\nmayo?|maio?|mag(gio)?|mei\njun(e|i|io|ho)?|juin|giu(gno)?\njul(y|i|io|ho)?|juil(let)?|lug(lio)?\naug(ust|ustus)?|aout|ago(sto)?\nsep(t|tember|tembre|tiembre)?|set(tembre|embro)?\no[ck]t(ober|obre|ubre)?|ott(obre)?|out(ubro)?\nnov(ember|embre|iembre|embro)?\nde[cz](ember|embre|embro)?|dic(iembre|embre)?",
        "spring|fruhling|printemps|primavera|lente\nsummer|sommer|ete|verano|estate|verao|zomer\nautumn|fall|herbst|automne|otono|autunno|outono|herfst\nwinter|hiver|invierno|inverno",
        "morning|morgens?|vormittag|matin|manana|mattina|manha|ochtend\nnoon|midday|mittags?|midi|mediodia\nafternoon|nachmittags?|apres.midi|tarde|pomeriggio|middag\nevening|abends?|soir|sera|avond\nnight|nachts?|nuit|noche|notte|noite\n",
    ]
]
N_CYCLES = 4  # the last ladders, from weekdays on: they go round, so none is more than another

HEDGE = r"^(about|at least) (?=once|twice)| or (less|more)\b.*"  # these leave an answer on its step

# Scales with two ends. Each line is the low end, then the high end. Words such as "very" and
# "somewhat" move an answer away from the middle or towards it, and "not" moves it to the other end.
OPPOSITES = [
    line.split(" < ")
    for line in [
        "disagree|lehne|ablehnung|desaccord|desacuerdo|disaccordo|discordo|oneens < agree|stimme|trifft|zustimmung|einverstanden|accord|acuerdo|accordo|concordo|eens",
        "(dis|un)satisfied|unzufrieden|insatisfaite?|insatisfech[oa]|insoddisfatt[oa]|insatisfeit[oa]|ontevreden < satisfied|zufrieden|satisfaite?|satisfech[oa]|soddisfatt[oa]|satisfeit[oa]|tevreden",
        "low(er|est)?|niedrig|gering|faible|bas(se)?|baj[oa]|bass[oa]|baix[oa]|laag < high(er|est)?|upper|top|hoch|elevee?|haute?|forte?|alt[oa]|hoog",
        "unlikely|unwahrscheinlich|improbable < likely|wahrscheinlich|probable",
        "unimportant|unwichtig|onbelangrijk < importante?|wichtig|belangrijk",
        "un(happy|comfortable|familiar|favou?rabl[ey]|safe|helpful|interested|concerned) < happy|comfortable|familiar|favou?rabl[ey]|safe|helpful|interested|concerned",
        "disapprove|oppose|dislike < approve|support|favou?r|like",
        "negati(ve?|f|vo) < positi(ve?|f|vo)",
        "worse|schlechter|pire|peor < better|besser|mieux|mejor",
        "difficult|hard|schwierig|difficile|dificil < easy|einfach|facile?",
        "liberal < conservative",
    ]
]
MIDDLE = (
    r"neither|neutr\w+|undecided|medium|middle|mid|moderate|average|normal|same|no change|weder"
    r"|teils|mittel|unentschieden|ni|ne|nem|noch|moyen(ne)?|medi[oa]|indif+erente?|gemiddeld"
)
STRONGEST = r"extremely|ausserst|extremement|lowest|highest"
STRONG = (
    r"strongly|very|completely|totally|highly|much|definitely|entirely|at all|sehr|voll|vollig"
    r"|uberhaupt|gar|stark|tres|tout|totalement|fortement|muy|totalmente|completamente|nada"
    r"|molto|muito|fortemente|plenamente|per niente|zeer|helemaal|volledig"
)
WEAK = (
    r"somewhat|mostly|moderately|fairly|rather|quite|tend|partly|middle|eher|teilweise|plutot"
    r"|assez|algo|bastante|abbastanza|parcialmente|enigszins|not (very|so|too)"
)
WEAKEST = r"slightly|a little|etwas|un peu|un poco"
NOT = r"not|nicht|pas|no|nada|(?<!un )poco|(?<!un )peu|non|per niente|nao|pouco|niet"

# Answers that stand outside any scale, and come last.
NO_ANSWER = (
    r"(i )?(don.?t|do not) know.*|not (sure|applicable|stated|answered)|unsure|unknown|n/?a|dk"
    r"|no (answer|opinion|response)|(i )?(prefer|rather) not.*|refused?|declined?.*|other|missing"
    r"|weiss nicht|keine angabe|(je )?ne sai[st] pas|nsp|no sabe.*|ns/nc|non so|nao sei|weet niet"
)

# The words of bands, such as "under 18" and "2 million or more".
NOTHING = r"none|never|zero|no \w+|keine?|aucune?|ningun[oa]"
BELOW = r"^[<≤]|\b(under|below|less|fewer|younger|up to|unter|bis|weniger|moins|jusqu|menos|menor|hasta|meno|fino|ate|onder|minder)\b|未満|以下"
ABOVE = r"^[>≥]|\+|\b(over|above|more|older|uber|mehr|ab|plus|mas|mayor|oltre|piu|mais|boven|meer)\b|以上"
MULTIPLES = {r"k|thousand|tsd|mil": 1e3, r"m|mn|mio|mill?i?on\w*": 1e6, r"bn?|billions?|mrd": 1e9}
DAYS = {
    r"min(ut\w+|s)?": 1 / 1440,
    r"hours?|hrs?|stunden?|heures?|horas?": 1 / 24,
    r"days?|tage?n?|jours?|dias?": 1,
    r"weeks?|wochen?|semaines?|semanas?": 7,
    r"months?|monate?n?|mois|mes(es|i)?": 365 / 12,
    r"years?|yrs?|jahre?n?|ans?|anos?|ann[oi]": 365,
}
