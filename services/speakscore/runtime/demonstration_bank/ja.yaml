# A Japanese demonstration bank, model-written for this project and not checked by a teacher. It is
# UNCALIBRATED: every threshold is a guess, and so are the rules of `ja-starter`, which scores its open answers.
language: ja

forms:
  - id: ja-adaptive
    mode: adaptive
    title: 日本語スピーキングテスト（体験版）
    min_items: 5
    max_items: 6
    standard_error: 0.5
    max_exposure: 0.5
  - id: ja-fixed
    mode: fixed
    title: 日本語スピーキングテスト（体験版）
    items:
      - ja-read-post
      - ja-choose-late
      - ja-blank-days
      - ja-make-umbrella
      - {id: ja-open-holiday, weight: 2}
      - {id: ja-open-town, weight: 2}

items:
  - id: ja-read-morning
    kind: reading
    text: <ruby>毎朝<rt>まいあさ</rt></ruby>7<ruby>時<rt>じ</rt></ruby>にパンとコーヒーで<ruby>朝<rt>あさ</rt></ruby>ごはんにします。
    cuts: [5, 7.5, 9]
    thresholds: [-3, -1.8, -0.4]
    preparation_s: 8
    answer_s: 15
  - id: ja-read-post
    kind: reading
    text: おばあさんは<ruby>郵便局<rt>ゆうびんきょく</rt></ruby>で<ruby>切手<rt>きって</rt></ruby>を3<ruby>枚<rt>まい</rt></ruby><ruby>買<rt>か</rt></ruby>ってから、<ruby>病院<rt>びょういん</rt></ruby>へ<ruby>行<rt>い</rt></ruby>きました。
    cuts: [5, 7.5, 9]
    thresholds: [-2.2, -0.8, 0.6]
    preparation_s: 10
    answer_s: 20
  - id: ja-read-survey
    kind: reading
    text: 調査の結果、通勤時間が長い人ほど睡眠が不足しがちであることが明らかになった。
    cuts: [5, 7.5, 9]
    thresholds: [-0.8, 0.5, 1.6]
    preparation_s: 12
    answer_s: 25

  - id: ja-choose-meal
    kind: multiple_choice
    prompt: ごはんを<ruby>食<rt>た</rt></ruby>べおわりました。なんと<ruby>言<rt>い</rt></ruby>いますか。
    options: [ごちそうさまでした。, いただきます。, おかえりなさい。, はじめまして。]
    correct: ごちそうさまでした。
    thresholds: [-1.8]
    preparation_s: 10
    answer_s: 10
  - id: ja-choose-late
    kind: multiple_choice
    prompt: 電車が止まって、約束の時間に間に合いません。相手に何と言いますか。
    options:
      - すみません、少し遅れそうです。
      - お先に失礼します。
      - どうぞお大事になさってください。
      - 早く着きすぎてしまいました。
    correct: すみません、少し遅れそうです。
    thresholds: [-0.2]
    preparation_s: 12
    answer_s: 15
  - id: ja-choose-visitor
    kind: multiple_choice
    prompt: お客様から、外出している自分の上司の田中部長に電話がありました。何と言いますか。
    options:
      - 田中はただいま外出しております。
      - 田中部長様はお出かけになりました。
      - 田中さんなら今いないよ。
      - 田中が拝見なさっています。
    correct: 田中はただいま外出しております。
    thresholds: [1.2]
    preparation_s: 15
    answer_s: 15

  - id: ja-blank-days
    kind: blank_filling
    text: <ruby>金曜日<rt>きんようび</rt></ruby>のつぎの<ruby>日<rt>ひ</rt></ruby>は＿＿です。
    accepted: [土曜日, 土曜]
    thresholds: [-1.8]
    preparation_s: 8
    answer_s: 12
  - id: ja-blank-medicine
    kind: blank_filling
    text: 頭が痛いので、薬を＿＿から寝ます。
    accepted: [飲んで]
    thresholds: [-0.3]
    preparation_s: 10
    answer_s: 12
  - id: ja-blank-proverb
    kind: blank_filling
    text: 名人でも失敗することを「猿も木から＿＿」と言います。
    accepted: [落ちる]
    thresholds: [1.1]
    preparation_s: 10
    answer_s: 15

  - id: ja-make-umbrella
    kind: sentence_generation
    prompt: <ruby>服<rt>ふく</rt></ruby>がぬれています。どうしてですか。
    required_words: [<ruby>雨<rt>あめ</rt></ruby>, <ruby>傘<rt>かさ</rt></ruby>]
    samples:
      - 雨が降ってきたのに、傘を持っていなかったからです。
      - 傘を忘れて、雨にぬれてしまいました。
    trait: closeness
    cuts: [0.4, 0.65]
    thresholds: [-1.6, -0.4]
    answer_s: 20
  - id: ja-make-meeting
    kind: sentence_generation
    prompt: 今日の会議に出られません。ほかの日にしてほしいと頼んでください。
    required_words: [会議, 来週]
    samples:
      - 申し訳ありませんが、会議を来週に変更していただけませんか。
      - 今日は都合が悪いので、会議は来週にしてもらえますか。
    trait: closeness
    cuts: [0.4, 0.65]
    thresholds: [-0.4, 0.9]
    answer_s: 20

  - id: ja-open-holiday
    kind: open_answer
    model: ja-starter
    prompt: <ruby>休<rt>やす</rt></ruby>みの<ruby>日<rt>ひ</rt></ruby>に<ruby>何<rt>なに</rt></ruby>をするのが<ruby>好<rt>す</rt></ruby>きですか。<ruby>理由<rt>りゆう</rt></ruby>も<ruby>話<rt>はな</rt></ruby>してください。
    samples:
      - 休みの日は友達と買い物に行ったり、家で映画を見たりします。料理や散歩も好きです。気分転換になるからです。
    thresholds: [-2.2, -0.8, 0.6]
  - id: ja-open-town
    kind: open_answer
    model: ja-starter
    prompt: 都会と田舎では、どちらに住みたいですか。あなたの意見と理由を話してください。
    keywords: [都会, 田舎, 便利, 自然, 仕事, 生活]
    thresholds: [-1, 0.4, 1.6]
    preparation_s: 20
