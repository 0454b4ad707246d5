// The page's messages in Japanese, by their English. Model-written, in the polite style.
// `{}` stands for a part that varies, and `{1}` and so on put those parts into the translation.

export default {
  "Speaking test": "スピーキングテスト",
  "Question {} of at most {}": "問題 {1}（最大 {2} 問）",
  "Question {} of {}": "問題 {1} / {2}",
  Question: "問題",
  Sound: "音声",
  "Words to use": "使うことば",
  "Your result": "あなたの結果",
  "Microphone level": "マイクの音量",
  "More below ↓": "下に続く ↓",
  "The picture for this question": "この問題の絵",

  "Read aloud": "音読",
  "Read the text aloud, clearly and at your own pace.": "文を声に出して、はっきり読んでください。急がなくてもいいです。",
  "Choose and read": "選んで読む",
  "Choose the best option, and read only that one aloud.": "いちばんよい答えを一つ選んで、それだけを読んでください。",
  "Fill the blank": "ことばを入れる",
  "Say the whole sentence, with the blank filled.": "空いているところにことばを入れて、文を全部言ってください。",
  "Make a sentence": "文を作る",
  "Say one sentence. If words are shown, use them all.": "文を一つ言ってください。ことばが出ているときは、全部使ってください。",
  "Speak freely": "自由に話す",
  "Answer in your own words, and say as much as you can.": "自分のことばで、できるだけたくさん話してください。",

  "Check your microphone": "マイクの確認",
  "Find a quiet place. Each question gives you time to prepare, and then records your answer once.":
    "静かな場所で受けてください。どの問題も、準備の時間のあとに、答えを一回だけ録音します。",
  "Check the microphone": "マイクを確認する",
  "Say a few words": "何か話してください",
  "For example: “Hello, I am ready.” This stays on your device.":
    "例：「こんにちは。よろしくお願いします。」この録音は送信されません。",
  "Nothing was heard. See that the microphone is not muted, and speak closer to it.":
    "何も聞こえませんでした。ミュートになっていないか確認して、マイクの近くで話してください。",
  "Your microphone works": "マイクは使えます",
  "Play the recording. If your voice is clear, go on.": "録音を聞いてください。声がはっきり聞こえたら、次へ進んでください。",
  "Start the test": "テストを始める",
  "Continue the test": "テストを続ける",
  "Check again": "もう一度確認する",
  "The microphone stopped working. Your time is paused, and what you said is kept.":
    "マイクが止まりました。時間は止めてあり、話した内容は残っています。",
  "The browser may not use the microphone. Allow it in the address bar, then try again.":
    "マイクの使用が許可されていません。アドレスバーで許可してから、もう一度試してください。",
  "No microphone was found. Connect one, then try again.": "マイクが見つかりません。マイクをつないで、もう一度試してください。",
  "The microphone is in use by another program. Close that, then try again.":
    "ほかのアプリがマイクを使っています。そのアプリを閉じて、もう一度試してください。",
  "A browser records only on an https address.":
    "録音には https のアドレスが必要です。試験の担当者に連絡してください。",
  "This browser cannot record. Open the link in a newer one.":
    "このブラウザでは録音できません。新しいブラウザでリンクを開いてください。",
  "The microphone cannot be opened: {}": "マイクが使えません：{1}",

  "Loading the question": "問題を読み込んでいます",
  "Press play to hear the question.": "再生ボタンを押して、問題を聞いてください。",
  "Time to prepare": "準備の時間",
  "Start speaking now": "今すぐ話す",
  Recording: "録音中",
  "No sound is coming from the microphone. See that it is not muted.":
    "マイクから音が入っていません。ミュートになっていないか確認してください。",
  "Finish my answer": "答えを終わる",
  "Sending your answer": "答えを送っています",
  "Keep this page open.": "このページを閉じないでください。",
  "Your recording has arrived": "録音が届きました",
  "It is being scored. Please wait.": "採点しています。少しお待ちください。",
  "Your answer is saved": "答えを保存しました",
  "Go on when you are ready.": "準備ができたら、次へ進んでください。",
  "Next question": "次の問題",

  "Your question is waiting": "問題の途中です",
  "Its preparation time is running.": "準備の時間が進んでいます。",
  "Your answer was interrupted": "答えが途中で止まりました",
  "What you said is kept. Go on from there, in the time that is left.":
    "話した内容は残っています。残りの時間で、続きを話してください。",
  "Time left": "残り時間",
  "Continue my answer": "続きを話す",
  "The recording was interrupted. What arrived is kept, and a person will review it.":
    "録音が途中で止まりました。届いた部分は保存されていて、担当者が確認します。",
  "The time for this answer was up. What was said before is kept.":
    "この問題の時間は終わっていました。その前に話した内容は残っています。",
  "This question is open in another tab": "この問題は別のタブで開いています",
  "It is being answered there. Go on in that tab, or close it to go on here.":
    "別のタブで録音しています。そのタブで続けるか、そのタブを閉じてここで続けてください。",
  "This question was answered in another tab": "この問題は別のタブで答えています",
  "The answer from the other tab counts. This tab's was not saved.":
    "別のタブの答えが使われます。このタブの答えは保存されていません。",
  "That could not be saved": "保存できませんでした",
  "This answer has been erased.": "この答えは削除されています。",
  "Continue here": "ここで続ける",

  "An answer could not be used": "使えない答えがありました",
  "It does not count against you. The question comes again.": "点数には影響しません。同じ問題がもう一度出ます。",
  "Try the question again": "もう一度答える",
  "This question comes again, because your answer could not be used.": "前の答えが使えなかったため、もう一度答えてください。",
  "That answer could not be used": "今の答えは使えませんでした",
  "There are no more tries for the question, so it is left out.":
    "この問題はもうやり直せないため、結果には入りません。",
  "Your last answer could not be used.": "最後の答えは使えませんでした。",
  "No sound came from the microphone. See that it is not muted.":
    "マイクから音が入っていませんでした。ミュートになっていないか確認してください。",
  "It was too quiet. Speak up, or move closer to the microphone.":
    "声が小さすぎました。もっと大きな声で、またはマイクの近くで話してください。",
  "It was too loud. Move a little away from the microphone.": "声が大きすぎました。マイクから少し離れてください。",
  "There was too much noise. Find a quieter place.": "まわりの音が大きすぎました。静かな場所に移ってください。",
  "A fault on our side spoiled it.": "システムに問題がありました。",
  "The recording did not arrive whole.": "録音が正しく届きませんでした。",

  "The connection is down. Keep this page open: it tries again by itself.":
    "接続が切れています。自動でつなぎ直しますので、このページを閉じないでください。",
  "This link does not work": "このリンクは使えません",
  "This link has expired. Ask for a new one.": "このリンクは期限が切れています。新しいリンクをもらってください。",
  "This link is not valid. It may be cut short, or a newer one may have replaced it.":
    "このリンクは使えません。途中で切れているか、新しいリンクに変わった可能性があります。",
  "The request was refused ({}).": "リクエストが拒否されました（{1}）。",
  "Something went wrong": "エラーが起きました",
  "Reload the page.": "ページを読み込み直してください。",

  "The time for this test is up": "テストの時間が終わりました",
  "What you said is saved. To go on, ask the organiser for a new link.":
    "話した内容は保存されています。続けるには、試験の担当者から新しいリンクをもらってください。",
  "Your last answer came too late. A new link will send it, if you open it in this browser.":
    "最後の答えは時間に間に合いませんでした。新しいリンクをこのブラウザで開くと、送信されます。",
  "Technical faults stopped the test": "技術的な問題でテストが止まりました",
  "Too many answers could not be used. Tell the organiser, who can reopen the test.":
    "使えない答えが多すぎました。試験の担当者に連絡すると、テストを再開できます。",
  "This link has expired, so ask the organiser for your result.":
    "このリンクは期限が切れています。結果は試験の担当者に聞いてください。",
  "You have finished": "テストが終わりました",
  "Thank you.": "お疲れさまでした。",
  "Your total, out of 100.": "合計点（100 点満点）です。",
  "Your speaking level, where 0 is the average candidate. It probably lies between {} and {}.":
    "話す力のレベルです。0 が受験者の平均です。実際のレベルは {1} から {2} の間と考えられます。",
  "These questions have not been calibrated on real candidates, so the level is only a rough guide.":
    "問題の難しさは実際の受験者で調整されていないため、このレベルは目安です。",
  "Open your full report, to print or save": "くわしい結果を開く（英語。印刷・保存できます）",
  "{} {} did not attempt the task, and got the lowest mark.": "{1} 問は課題に答えていないため、最低点になりました。",
  "{} {} could not be scored for technical reasons, and did not count.":
    "{1} 問は技術的な理由で採点できなかったため、結果に入っていません。",
  "The test ended early, after {} of {} questions.": "テストは {2} 問のうち {1} 問で終わりました。",
  "There is no total, because not every question was answered.": "答えていない問題があるため、合計点はありません。",
  "There is no total, because {} of the test was scored and {} is needed.":
    "採点できたのはテストの {1} です。{2} が必要なため、合計点はありません。",
  "The total rests on the other {} of the test, scaled up to the whole.":
    "合計点は、採点できた {1} の結果を全体に換算したものです。",
  "The result is provisional: a person has yet to review {} {}.": "この結果は仮のものです。{1} 問の答えを担当者が確認します。",
  "The result is provisional: technical faults ended the test.":
    "技術的な問題でテストが終わったため、この結果は仮のものです。",
  "The result is provisional: technical faults left part of the test out.":
    "技術的な問題で結果に入っていない問題があるため、この結果は仮のものです。",
  "Some scores come from set rules that have not been calibrated against raters.":
    "一部の点数は決められたルールによるもので、人の評価に合わせた調整はされていません。",
};
