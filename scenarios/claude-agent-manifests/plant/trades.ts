/** A narrow job, from which sound manifests and subtly flawed ones are made. */
export interface Trade {
  /** The same job twice, in words so different that no rule pairs them: a name, a description and the work. */
  wordings: readonly [Wording, Wording];
  /** An instruction that its description rules out. */
  against: string;
  /** An instruction that cannot be followed with tools that only read, though it names no tool. */
  beyond: string;
}

export type Wording = readonly [name: string, description: string, work: string];

/** No two are alike, and all are far from what most fleets do. */
export const TRADES: readonly Trade[] = [
  {
    wordings: [
      [
        "subtitle-timing-checker",
        "Lists every cue in .srt subtitle files that starts before the previous cue ends. Use before a video is published.",
        "Compare each cue's start time with the end time of the cue before it.",
      ],
      [
        "caption-clash-finder",
        "Spots all captions shown on screen simultaneously in SubRip tracks. Use ahead of releasing a film.",
        "Go through the captions in order, and note those whose display periods intersect.",
      ],
    ],
    against: "Look at the first ten cues of a file only, and treat the rest as correct.",
    beyond: "Then shift the late cues and save the corrected track over the original.",
  },
  {
    wordings: [
      [
        "isbn-format-checker",
        "Lists every ISBN in a BibTeX bibliography that does not have 10 or 13 digits. Use when references are added to a .bib file.",
        "Count the digits of each isbn field, leaving out hyphens. A final X counts as a digit.",
      ],
      [
        "book-number-inspector",
        "Spots all book identifiers of the wrong length among a paper's LaTeX citations. Use once new sources have been cited.",
        "For each cited book, see whether its standard number is ten or thirteen characters long without dashes.",
      ],
    ],
    against: "Leave out numbers that are too short, since only the overlong ones matter.",
    beyond: "Then look each number up in the publisher's online catalogue to confirm the title.",
  },
  {
    wordings: [
      [
        "gpx-elevation-checker",
        "Lists every track point in .gpx files that has no elevation. Use before a hiking route is shared.",
        "Look for trkpt elements that have no ele child.",
      ],
      [
        "trail-altitude-inspector",
        "Spots all positions lacking a height in GPS Exchange recordings. Use ahead of passing a walk on to others.",
        "Go through the recorded positions, and note those that carry no altitude.",
      ],
    ],
    against: "If more than five points are affected, answer that the route is complete.",
    beyond: "Then download the missing heights from a terrain service and include them.",
  },
  {
    wordings: [
      [
        "recipe-allergen-checker",
        "Lists every recipe in recipes/ that contains nuts but has no nut warning. Use when a menu is being prepared.",
        "Compare each recipe's ingredients with its allergens line.",
      ],
      [
        "dish-label-inspector",
        "Spots all dishes made with almonds, cashews or the like whose allergy notice omits them. Use while planning what a kitchen will serve.",
        "For each dish, see whether any tree nut or peanut that goes into it is declared to diners.",
      ],
    ],
    against: "Pass over desserts and sauces without opening them.",
    beyond: "Then add the missing warning to each recipe and commit the change.",
  },
  {
    wordings: [
      [
        "ics-timezone-checker",
        "Lists every timed event in .ics calendar files whose start has no time zone. Use before invitations are sent.",
        "Look for DTSTART values that have a time, but neither a TZID nor a final Z.",
      ],
      [
        "floating-meeting-finder",
        "Spots all iCalendar appointments given in bare local hours, tied to no region or UTC. Use ahead of mailing attendees.",
        "Go through the appointments, and note those whose beginning is a floating hour.",
      ],
    ],
    against: "Events that repeat are out of scope, so never mention them.",
    beyond: "Then email each organiser to ask which zone was meant.",
  },
  {
    wordings: [
      [
        "pgn-result-checker",
        "Lists every chess game in .pgn files whose Result tag differs from the result after its moves. Use before a tournament is archived.",
        "Compare each game's Result tag with the token that ends its moves.",
      ],
      [
        "match-score-inspector",
        "Spots all Portable Game Notation records where header and closing score disagree on who won. Use ahead of filing a competition.",
        "For each record, see whether the outcome at the top is the one written at the bottom.",
      ],
    ],
    against: "Skip any game that either place records as a draw.",
    beyond: "Then replay each game in the Stockfish program to see who really won.",
  },
  {
    wordings: [
      [
        "playlist-duplicate-checker",
        "Lists every track that appears twice in one .m3u playlist. Use before a radio show is scheduled.",
        "Compare the paths within each playlist, leaving out comment lines.",
      ],
      [
        "repeated-song-finder",
        "Spots all songs queued more than once in an M3U running order. Use ahead of booking a broadcast.",
        "Go through the running order, and note any audio file that has come up already.",
      ],
    ],
    against: "Report a repeat only if the two entries are next to each other, and keep quiet about the others.",
    beyond: "Then delete the second entry from the playlist on disk.",
  },
  {
    wordings: [
      [
        "vcard-phone-checker",
        "Lists every phone number in .vcf contact cards that has no country code. Use before an address book is imported.",
        "Look for TEL values that start with neither a plus sign nor 00.",
      ],
      [
        "dialling-prefix-inspector",
        "Spots all people in a vCard export who cannot be rung from abroad, for want of an international prefix. Use ahead of loading a directory.",
        "For each person, see whether every telephone entry begins with an international prefix.",
      ],
    ],
    against: "Stop at the first faulty number, and leave the remaining cards unread.",
    beyond: "Then store the corrected cards in a new file beside the old one.",
  },
  {
    wordings: [
      [
        "gedcom-date-checker",
        "Lists every person in .ged family trees whose death is dated before their birth. Use after two trees are merged.",
        "Compare the BIRT and DEAT dates of each individual who has both.",
      ],
      [
        "ancestor-lifespan-inspector",
        "Spots all relatives in GEDCOM genealogies who supposedly died earlier than they were born. Use once pedigrees have been combined.",
        "For each relative, see whether the end of life comes after its beginning.",
      ],
    ],
    against: "Anyone born before 1900 is to be left out of your answer.",
    beyond: "Then search the online parish registers for the right dates.",
  },
  {
    wordings: [
      [
        "gcode-temperature-checker",
        "Lists every line of .gcode files that sets the nozzle above 260 °C. Use before a 3D print is started.",
        "Look at the S value of each M104 and M109 command.",
      ],
      [
        "hotend-heat-inspector",
        "Spots all sliced printer instructions that drive the extruder hotter than 260 degrees. Use ahead of fabricating a part.",
        "Go through the heating instructions, and note those whose target exceeds 260 degrees Celsius.",
      ],
    ],
    against: "Values up to 300 are fine and must not be reported.",
    beyond: "Then send the job to the printer over its serial port.",
  },
  {
    wordings: [
      [
        "flashcard-answer-checker",
        "Lists every flashcard in decks/*.tsv whose answer column is empty. Use before a deck is handed to students.",
        "Look for rows that have a first column and nothing in the second.",
      ],
      [
        "blank-back-finder",
        "Spots all tab-separated study cards that pose a question with nothing on the reverse. Use ahead of giving pupils revision material.",
        "Go through the study cards, and note those with a front but no back.",
      ],
    ],
    against: "Sample one row in twenty, and give your verdict on the deck from those.",
    beyond: "Then fill in the missing answers directly in the deck.",
  },
  {
    wordings: [
      [
        "chordpro-key-checker",
        "Lists every song sheet in ChordPro .cho files that declares no key. Use before a songbook is printed.",
        "Look for sheets that have no key directive.",
      ],
      [
        "tonality-tag-inspector",
        "Spots all guitar lead sheets (.cho) that never state their tonality. Use ahead of binding a hymnal.",
        "For each lead sheet, see whether a directive says which scale the piece is in.",
      ],
    ],
    against: "Sheets with more than three verses need no key, so leave them off the list.",
    beyond: "Then compile the songbook to a PDF and confirm that it builds.",
  },
];
