"""What abbreviations, units and signs stand for. Each may also be read as it is written."""


def _table(entries: str) -> dict[str, list[str]]:
    pairs = (entry.strip().split("=", 1) for entry in entries.split(";"))
    return {short: long.split(",") for short, long in pairs}


ABBREVIATIONS = _table(
    """mr=mister; mrs=missus; ms=miz,miss; dr=doctor,drive; prof=professor; st=street,saint; jr=junior;
    sr=senior; mt=mount; rd=road; ave=avenue; blvd=boulevard; ln=lane; sq=square; hwy=highway; apt=apartment;
    dept=department; govt=government; inc=incorporated; ltd=limited; corp=corporation; approx=approximately;
    tel=telephone; ext=extension; etc=et cetera,and so on; vs=versus; e.g=for example,for instance;
    i.e=that is; eg=for example; ie=that is; pp=pages; capt=captain; sgt=sergeant; lt=lieutenant;
    feb=february; apr=april; jul=july; aug=august; sep=september; sept=september; oct=october; nov=november;
    dec=december; tue=tuesday; tues=tuesday; thu=thursday; thur=thursday; thurs=thursday; fri=friday"""
)
# Words in their own right, which are abbreviations only beside a number.
BESIDE_NUMBERS = _table(
    """no=number; p=page; ch=chapter; fig=figure; vol=volume; rm=room; jan=january; mar=march; jun=june;
    mon=monday; wed=wednesday; sat=saturday; sun=sunday"""
)
# After a number. A name that ends in "s" is also said without it.
UNITS = _table(
    """km=kilometers; m=meters,million,minutes; cm=centimeters; mm=millimeters; mi=miles; ft=feet,foot;
    yd=yards; kg=kilograms,kilos; g=grams; mg=milligrams; lb=pounds; lbs=pounds; oz=ounces; l=liters;
    ml=milliliters; tsp=teaspoons; tbsp=tablespoons; h=hours; hr=hours; hrs=hours; min=minutes; mins=minutes;
    sec=seconds; secs=seconds; ms=milliseconds; yr=years; yrs=years; mph=miles per hour,miles an hour;
    kph=kilometers per hour; km/h=kilometers per hour,kilometers an hour; m/s=meters per second;
    m2=square meters; km2=square kilometers; kb=kilobytes; mb=megabytes; gb=gigabytes,gigs; tb=terabytes;
    hz=hertz; khz=kilohertz; mhz=megahertz; ghz=gigahertz; w=watts; kw=kilowatts; v=volts; kcal=calories;
    k=thousand; bn=billion; p=pence; am=a m,in the morning; pm=p m,in the afternoon,in the evening;
    °c=degrees celsius,degrees centigrade,degrees c,degrees; °f=degrees fahrenheit,degrees f,degrees;
    usd=dollars,u s dollars; eur=euros; gbp=pounds; jpy=yen; x=times,by"""
)
SIGNS = {
    "&": ["and"],
    "%": ["percent"],
    "+": ["plus"],
    "=": ["equals", "is", "is equal to"],
    "@": ["at"],
    "°": ["degrees", "degree"],
    "#": ["number", "hashtag", "hash"],
    "×": ["times", "by", "multiplied by"],
    "÷": ["divided by", "over"],
    "−": ["minus", "negative"],
    "±": ["plus or minus"],
    "¢": ["cents", "cent"],
    "$": ["dollars"],
    "£": ["pounds"],
    "€": ["euros"],
    "¥": ["yen", "yuan"],
}
# Between two pieces of one word, where they may also go unsaid.
IN_ADDRESSES = {".": ["dot"], "/": ["slash"], "_": ["underscore"], "-": ["dash", "hyphen"], ":": ["colon"]}
BETWEEN_NUMBERS = {
    "-": ["to", "and", "through", "minus", "dash"],
    ":": ["to"],
    "/": ["slash", "over"],
    ".": ["point", "dot"],
    "*": ["times"],
}
