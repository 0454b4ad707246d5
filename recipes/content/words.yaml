# Model-labelled words, from which the content model learns three classes of word.
# Their regular inflections count with them, and every other common word is taken to be specific.
en:
  function: >-
    a an the this that these those i me my mine myself you your yours yourself yourselves he him his himself she her
    hers herself it its itself we us our ours ourselves they them their theirs themselves oneself who whom whose which
    what when where why how whatever whoever whenever wherever whichever whether am is are was were be been being do
    does did done doing have has had having will would shall should can could may might must ought cannot not no nor
    yes yeah yep nope ok okay oh ah uh um well please thanks thank sorry excuse pardon hello hi bye goodbye wow hey
    and or but so because if then than as though although while whereas unless until till since yet however therefore
    thus hence moreover furthermore besides nevertheless otherwise instead also too either neither both of in on at to
    for from with without by about above below under over between among through into onto out up down off around
    across along after before during against toward towards upon within behind beside near next per via despite
    according regarding concerning there here now just only even still already again ever never always often sometimes
    usually very really quite rather pretty much many more most less least few little lot bit some any all each every
    other another such same own else enough several something anything nothing everything someone anyone everyone
    somebody anybody nobody everybody somewhere anywhere everywhere none one two three four five six seven eight nine
    ten eleven twelve fifteen twenty thirty forty fifty sixty ninety hundred half first second third fourth fifth last
    once twice i'm i've i'd i'll you're you've you'd you'll he's she's it's we're we've we'll they're they've that's
    there's here's what's who's how's where's let's don't doesn't didn't isn't aren't wasn't weren't can't couldn't
    won't wouldn't shouldn't haven't hasn't hadn't gonna wanna let get got gotten go went gone come came make made take
    took taken give gave given put maybe perhaps actually anyway almost away back right alright etc going getting making taking giving coming goes comes
    makes takes gives gets putting due plus except throughout beyond anymore somewhat somehow unlike kinda gotta
  task: >-
    describe description explain explanation tell told say said talk speak spoke spoken speech discuss discussion
    summarise summarize summary retell narrate narration narrative recount report present presentation respond response
    reply answer question ask state statement express mention comment compare comparison contrast interpret analyse
    analyze evaluate identify outline illustrate illustration include use support provide justify elaborate imagine
    suppose pretend create invent choose chose chosen choice select pick prefer preference agree disagree recommend
    suggest think thought know knew known like want see saw seen look watch listen hear heard read show shown notice
    observe find found begin began start finish end continue stop repeat record recording prepare preparation complete
    follow following base happen try need mean meant remember picture photo photograph image drawing cartoon comic
    sketch scene panel frame sequence series slide screen chart graph diagram table figure map bar data information
    video clip audio lecture lecturer professor speaker conversation dialogue announcement passage text reading article
    excerpt extract paragraph sentence word phrase message card prompt instruction task item part section test exam
    examiner interviewer interview candidate partner listener caller role story topic subject theme title opinion view
    idea reason example detail point feature main key specific relevant brief briefly freely fully aloud clearly
    possible minute seconds time beep signal microphone button click ready difference different similar similarity
    situation problem solution option concept term event action order tense past people person man men woman women
    character thing way kind sort type today day week ago number trend extent english note list page line content source version review address
    mr mrs ms john mary ken tom anna david james paul peter mike sarah emma lisa jane bob jack sam kate ben amy
    adam ahmed alan alex ali alice amanda andrew andy angela ann anne anthony barbara betty brian carlos carol
    charles charlie chris daniel dan dave diana edward elena elizabeth emily eric fatima fred george hannah harry
    helen henry hiro jake jason jennifer jenny jessica jill jim jimmy joe jose joseph juan julia julie karen kevin
    kim laura lee leo linda lucy luis luke maria marta martin matt max mei mia michael michelle mohammed nancy nick
    nina olivia omar pedro priya rachel raj rebecca richard robert ryan sally sara simon sofia sophie steve sue
    susan taro thomas tim tina tommy tony william yuki
  general: >-
    good better best bad worse worst great nice fine wonderful amazing fantastic excellent awesome terrible awful
    perfect lovely interesting interest boring exciting fun enjoy enjoyable favourite favorite love hate happy glad
    important importance significant significance essential necessary crucial vital critical fundamental major minor
    useful useless helpful help valuable value worth worthwhile meaningful meaning beneficial benefit advantage
    disadvantage drawback merit downside upside positive negative effective efficient convenient easy easier easily
    hard difficult difficulty simple complex complicated special unique memorable unforgettable impressive impression
    remarkable popular famous common usual normal typical ordinary general particular certain sure clear obvious
    evident true truth false wrong correct real reality fact actual basic whole entire total overall various variety
    numerous multiple countless plenty range big small large huge high low long short new old modern current recent
    strong weak deep wide broad full serious reasonable suitable appropriate proper acceptable controversial
    undeniable undoubtedly doubt definite absolute extreme especially particularly personal personally frankly honest
    honestly finally final lastly firstly secondly thirdly additionally addition consequently consequence accordingly
    similarly likewise meanwhile indeed course nowadays conclusion conclude sum result effect affect impact influence
    cause factor aspect element issue matter case instance circumstance condition context phenomenon perspective
    standpoint viewpoint attitude position stance argument argue debate claim evidence prove demonstrate indicate
    believe belief feel felt feeling consider consideration regard concern convince admit deny acknowledge realise
    realize understand understood guess wonder mind forget forgot forgotten depend decide decision tend seem appear
    become became keep kept bring brought lead led allow enable offer contribute contribution improve improvement
    develop development increase decrease enhance promote achieve gain solve change learn learnt hold held pay
    attention focus emphasise emphasize highlight account balance weigh outweigh side hand level degree amount quality
    opportunity chance possibility purpose approach method process step experience knowledge life lives world society
    individual human others future year period moment place area field respect sense success successful able ability
    likely unlikely probably hope wish stuff couple rest former latter previous later early soon far further
    rapid growing increasingly widely profound tremendous enormous considerable substantial indispensable
    implication outcome basis foundation advisable optimal ideal informative aware accept oppose
    top free close set call turn form act plan force share add exactly cool super standard potential expect extra
    additional nearly quick quickly immediately regular majority effort lack direct directly analysis literally primary
    truly powerful prior attempt remain require progress impossible slightly appreciate exist core reduce massive
    initial alternative ensure intend relatively specifically approximately determine incredible capable familiar
    unfortunately define definition favour favor accurate assume category represent ultimately ultimate frequently
    brilliant manner constantly exact fairly outstanding involve relate relevant mostly eventually apparently highly
    introduce introduction reference strategy theory function average fair matter challenge avoid receive serve
    monday tuesday wednesday thursday friday saturday sunday yesterday tomorrow tonight month hour daily everyday
ja:  # and every common word that is written in hiragana alone
  function: >-
    私 僕 俺 自分 彼 彼女 貴方 我々 皆 達 此れ 其れ 彼れ 何れ 此の 其の 彼の 何の 此処 其処 何処 何 誰 何時 何故 如何 為る 有る 居る
    成る 出来る 無い 事 物 為 様 所 時 方 中 上 下 前 後 等 的 御 下さる 頂く 御座る 行く 来る 遣る 呉れる 貰う 仕舞う 置く 然し 又
    更に 迚も 一 二 三 四 五 六 七 八 九 十 一番 第 目 少し 沢山 多い 全て 全部 他 同じ 未だ 矢張り 多分 余り 一寸 全然 有り難う 済む
    就く 因る 対する 関する 付く 毎 回 度 今 是非 先ず 次 訳 筈 程 位 迄 丈 此方 其方 何方 然う 斯う
  task: >-
    話す 話 言う 述べる 説明 答える 答え 回答 解答 質問 問題 問い 聞く 見る 読む 教える 思う 考える 考え 知る 分かる 意見 理由 例 例えば
    挙げる 具体 詳しい 内容 要約 纏める 比べる 比較 違い 違う 選ぶ 賛成 反対 絵 写真 図 表 グラフ イラスト 漫画 コマ 場面 画面 動画
    映像 音声 会話 講義 文 文章 物語 ストーリー カード テーマ トピック 話題 自由 描写 紹介 発表 始める 終わる 続ける 続き 作る 使う
    準備 録音 秒 分 時間 間 以内 以下 順番 人 人物 男性 女性 状況 様子 点 枚 示す 表わす 今日 日 好き 課題 試験 テスト 願う
  general: >-
    良い 悪い 大切 大事 重要 必要 便利 面白い 楽しい 素晴らしい 凄い 難しい 簡単 色々 様々 大きい 小さい 高い 低い 長い 短い 新しい
    特別 有名 普通 一般 本当 非常 特に 実際 最後 最初 最近 現在 現代 社会 世界 生活 人生 人々 個人 経験 影響 効果 結果 結論 原因 利点
    欠点 長所 短所 メリット デメリット 意味 価値 役 立つ 役割 場合 面 一方 以上 感じる 感じ 気 気持ち 興味 深い 持つ 与える 変わる
    変化 忘れる 覚える 確か 勿論 主 多く 将来 場所 方法 可能 性 従う 詰まり 立場 観点 議論 正しい 明日 昨日
