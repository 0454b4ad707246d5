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

# The rest are read from feature version 2 on.
MORE_ABBREVIATIONS = _table(
    """gen=general; rev=reverend; sen=senator; rep=representative; gov=governor; pres=president; col=colonel;
    maj=major; hon=honorable; co=company; bros=brothers; assn=association; univ=university;
    intl=international; asst=assistant; mgr=manager;
    asap=as soon as possible; aka=also known as; fyi=for your information;
    btw=by the way; cf=compare; c=circa; ca=circa; viz=namely; max=maximum; min=minimum; misc=miscellaneous;
    est=established,estimated; incl=including; esp=especially; ref=reference; para=paragraph; ed=edition;
    nos=numbers; attn=attention; ft=fort; pl=place; ct=court; ste=suite; bldg=building; fl=floor;
    n=north; s=south; e=east; w=west; ne=northeast; nw=northwest; se=southeast; sw=southwest; v=versus;
    etc=etcetera; wwi=world war one; wwii=world war two; ww1=world war one; ww2=world war two; xmas=christmas;
    w/=with; n/=not; c/=care of"""
)
STATES = _table(
    """AL=alabama; AK=alaska; AZ=arizona; AR=arkansas; CA=california; CO=colorado; CT=connecticut;
    DE=delaware; DC=district of columbia;
    FL=florida; GA=georgia; HI=hawaii; ID=idaho; IL=illinois; IN=indiana; IA=iowa; KS=kansas; KY=kentucky;
    LA=louisiana; ME=maine; MD=maryland; MA=massachusetts; MI=michigan; MN=minnesota; MS=mississippi;
    MO=missouri; MT=montana; NE=nebraska; NV=nevada; NH=new hampshire; NJ=new jersey; NM=new mexico;
    NY=new york; NC=north carolina; ND=north dakota; OH=ohio; OK=oklahoma; OR=oregon; PA=pennsylvania;
    RI=rhode island; SC=south carolina; SD=south dakota; TN=tennessee; TX=texas; UT=utah; VT=vermont;
    VA=virginia; WA=washington; WV=west virginia; WI=wisconsin; WY=wyoming"""
)
MORE_UNITS = _table(
    """in=inches; gal=gallons; pt=pints,points; qt=quarts; t=tons; st=stone; ha=hectares; s=seconds; d=days;
    wk=weeks; wks=weeks; mo=months; μg=micrograms; mcg=micrograms; μm=micrometers,microns; nm=nanometers;
    kwh=kilowatt hours; mw=megawatts; gw=gigawatts; kv=kilovolts; mah=milliamp hours; kj=kilojoules;
    cal=calories; db=decibels; hp=horsepower; rpm=revolutions per minute; bpm=beats per minute;
    mpg=miles per gallon; wpm=words per minute; ppm=parts per million; mbps=megabits per second;
    m2=meters squared; km2=kilometers squared; cm2=square centimeters,centimeters squared;
    ft2=square feet,square foot; m3=cubic meters,meters cubed; cm3=cubic centimeters,centimeters cubed;
    cc=cubic centimeters; c=cents,degrees celsius; f=degrees fahrenheit; mn=million; tn=trillion"""
)
CURRENCY_CODES = _table(
    """USD=dollars,u s dollars; EUR=euros; GBP=pounds; JPY=yen; CNY=yuan; RMB=yuan; INR=rupees; Rs=rupees;
    AUD=australian dollars,dollars; CAD=canadian dollars,dollars; CHF=swiss francs,francs"""
)
MORE_SIGNS = _table(
    """<=less than,is less than,under; >=greater than,is greater than,more than,over; §=section;
    ©=copyright; ≈=about,is approximately; ≤=at most,is less than or equal to;
    ≥=at least,is greater than or equal to"""
)
