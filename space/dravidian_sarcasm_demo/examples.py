"""Model-written comments, each with its English gloss. They were not selected by their scores."""

EXAMPLES = {
    "padam semma mass bro, release ku waiting": "The film is terrific, bro, waiting for the release",
    "ithu trailer ah illa serial promo ah da": "Is this a trailer or a soap opera promo?",
    "படம் வெற்றி பெற வாழ்த்துக்கள்": "Best wishes for the film's success",
    "கதையைத் தேடிக்கொண்டே இருக்கிறேன்": "I am still looking for the story",
    "katta waiting aanu machane": "Really waiting for it, mate",
    "ithu kandittu nalla urakkam kitti, nanni": "I slept well after watching this, thanks",
    "ട്രെയിലർ അടിപൊളി ആയിട്ടുണ്ട്": "The trailer is excellent",
    "ഇതിലും ഭേദം സീരിയൽ കാണുന്നതാ": "Better to watch a soap opera than this",
    "ಈ ಹಾಡು ಕೇಳಿ ತುಂಬಾ ಖುಷಿ ಆಯ್ತು": "Hearing this song made me very happy",
    "enu road guru, free swimming pool kottidakke thanks": "What a road, thanks for the free swimming pool",
    "Thanks for the clear explanation, it helped a lot": "",
    "Great, another update that deletes my settings": "",
}
