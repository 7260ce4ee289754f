package scheduler

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Sizes are in bytes after escaping, which is never less than the characters that Slack counts.
const (
	slackHeaderSize  = 150
	slackSectionSize = 3000
	slackLineSize    = 1000
	maxSlackSections = 4  // far below the 50 blocks allowed: a digest is read in a chat window
	cutNoteSize      = 40 // room for " [N characters cut]"
)

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ")

type slackMessage struct {
	Text     string       `json:"text"` // for notifications
	Markdown bool         `json:"mrkdwn"`
	Blocks   []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

// newSlackMessage uses plain_text throughout, so that a repository's text can neither format, link nor mention.
func newSlackMessage(title string, lines []string) slackMessage {
	title = fitSlack(cmp.Or(strings.TrimSpace(title), "rbacledger"), slackHeaderSize)
	message := slackMessage{Text: title}
	message.add("header", title)
	for range maxSlackSections {
		var section strings.Builder
		for ; len(lines) > 0; lines = lines[1:] {
			line := fitSlack(lines[0], slackLineSize) + "\n"
			if section.Len()+len(line) > slackSectionSize {
				break
			}
			section.WriteString(line)
		}
		message.add("section", strings.TrimRight(section.String(), "\n"))
	}
	if len(lines) > 0 {
		message.add("section", fmt.Sprintf("[lines cut to fit Slack's limits: %d]", len(lines)))
	}
	return message
}

func (m *slackMessage) add(kind, text string) {
	if strings.TrimSpace(text) != "" { // Slack refuses a message with an empty block
		m.Blocks = append(m.Blocks, slackBlock{Type: kind, Text: slackText{Type: "plain_text", Text: text}})
	}
}

// fitSlack escapes text and cuts it to size, never inside a character or an escape.
func fitSlack(text string, size int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if escaped := slackEscaper.Replace(text); len(escaped) <= size {
		return escaped
	}
	var kept strings.Builder
	for i, r := range text {
		escaped := slackEscaper.Replace(string(r))
		if kept.Len()+len(escaped) > size-cutNoteSize {
			fmt.Fprintf(&kept, " [%d characters cut]", utf8.RuneCountInString(text[i:]))
			break
		}
		kept.WriteString(escaped)
	}
	return kept.String()
}
