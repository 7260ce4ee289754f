// Package yamltext prepares YAML and JSON as people save it for a strict parser: it decodes the file,
// splits it into documents and hides template placeholders, and keeps every line where it was.
package yamltext

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// UTF8 returns content without a byte order mark, converted from UTF-16 if it has to be.
func UTF8(content []byte) []byte {
	if len(content) < 2 {
		return content
	}
	var wide encoding.Encoding
	switch first, second := content[0], content[1]; {
	case first == 0xff && second == 0xfe, first != 0 && second == 0:
		wide = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case first == 0xfe && second == 0xff, first == 0 && second != 0:
		wide = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	if wide != nil {
		if decoded, err := wide.NewDecoder().Bytes(content); err == nil {
			content = decoded
		}
	}
	if bytes.IndexByte(content, '\n') < 0 {
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	return bytes.TrimPrefix(content, []byte("\ufeff"))
}
