"""English inflections that no suffix rule reaches. Ambiguous forms (left, rose) are left out."""

_FORMS = """be am is are was were been, have has had, do does did done, go goes went gone, become became,
begin began begun, bend bent, bite bitten, blow blew blown, break broke broken, bring brought, build built,
burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt, die dying, dig dug,
draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
feed fed, feel felt, fight fought, find found, flee fled, fly flew flown, forbid forbade forbidden,
forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given,
grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lay laid,
lead led, learn learnt, lend lent, light lit, lose lost, make made, mean meant, meet met, pay paid,
ride rode ridden, ring rang rung, rise risen, run ran, say said, see saw seen, seek sought, sell sold,
send sent, shake shook shaken, shine shone, shoot shot, show shown, sing sang sung, sink sank sunk, sit sat,
sleep slept, slide slid, smell smelt, speak spoke spoken, spell spelt, spend spent, stand stood,
steal stole stolen, stick stuck, strike struck, sweep swept, swim swam swum, swing swung, take took taken,
teach taught, tear tore torn, tell told, think thought, throw threw thrown, understand understood,
wake woke woken, wear wore worn, win won, write wrote written, good better best, bad worse worst,
child children, person people, man men, woman women, foot feet, tooth teeth, mouse mice,
goose geese, knife knives, wife wives, wolf wolves, shelf shelves, half halves, thief thieves, loaf loaves,
bus buses, gas gases, quiz quizzes, analysis analyses, crisis crises, criterion criteria,
phenomenon phenomena"""

BASE_FORMS = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}
