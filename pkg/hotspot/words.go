package hotspot

import (
	"encoding/binary"
	"math/bits"
)

// The scans that every line of code goes through take eight bytes at a time.

const (
	eachByte = 0x0101010101010101 // times c, a word of eight c
	topBits  = 0x80 * eachByte
	spaces   = ' ' * eachByte
)

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

// firstZero sets the top bit of w's first zero byte, and of none before it.
func firstZero(w uint64) uint64 { return (w - eachByte) &^ w & topBits }

// between sets the top bit of each byte of w in [low, high]. w must be ASCII.
func between(w, low, high uint64) uint64 {
	return (w + (0x80-low)*eachByte) &^ (w + (0x7f-high)*eachByte) & topBits
}

func trimLeft(text []byte) []byte {
	for len(text) >= 8 && word(text) == spaces {
		text = text[8:]
	}
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

func trimRight(text []byte) []byte {
	n := len(text)
	for n >= 8 && word(text[n-8:]) == spaces {
		n -= 8
	}
	for n > 0 && (text[n-1] == ' ' || text[n-1] == '\t') {
		n--
	}
	return text[:n]
}

// hexWord returns the value of eight lower-case hex digits.
func hexWord(w uint64) (value uint64, ok bool) {
	letters := between(w, 'a', 'f')
	ok = (between(w, '0', '9')|letters)&^w == topBits
	w = bits.ReverseBytes64(w&(0xf*eachByte) + letters>>7*9)
	w = (w | w>>4) & 0x00ff00ff00ff00ff
	w = (w | w>>8) & 0x0000ffff0000ffff
	return (w | w>>16) & 0xffffffff, ok
}

// indexQuote returns the index of the first apostrophe, or -1. Attributes are too
// short for bytes.IndexByte to pay.
func indexQuote(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		if found := firstZero(word(text[i:]) ^ '\''*eachByte); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for ; i < len(text); i++ {
		if text[i] == '\'' {
			return i
		}
	}
	return -1
}

// indexPunctuation returns the index of the first ":", ";" or "&", or len(text).
func indexPunctuation(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		w := word(text[i:])
		if found := firstZero((w|eachByte)^';'*eachByte) | firstZero(w^'&'*eachByte); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i]|1 != ';' && text[i] != '&' {
		i++
	}
	return i
}
