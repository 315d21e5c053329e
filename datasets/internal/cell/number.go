package cell

import (
	"bytes"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// Number reads trimmed text as a number that float32 has the range for. mark is the decimal
// mark, '.' or ','. Thousands separators, a currency sign and a percent sign are understood.
func Number(text []byte, mark byte) (float64, bool) {
	if v, ok := shortDecimal(text, mark); ok {
		return v, true
	}
	text, factor := undecorate(text)
	var buffer [32]byte
	plain, ok := appendPlain(buffer[:0], text, mark)
	if !ok {
		return 0, false
	}
	v, err := strconv.ParseFloat(string(plain), 64)
	return v / factor, err == nil && v <= math.MaxFloat32
}

// AnyNumber is Number for text whose decimal mark is unknown. It tries the point first.
func AnyNumber(text []byte) (float64, bool) {
	if v, ok := Number(text, '.'); ok {
		return v, true
	}
	return Number(text, ',')
}

// ZeroPadded reports whether a number is written as a code is, such as 02134.
func ZeroPadded(text []byte) bool { return len(text) > 1 && text[0] == '0' && isDigit(text[1]) }

// shortDecimal is the fast path. Up to 15 digits and their power of ten are both exact in
// float64, so one division rounds correctly.
func shortDecimal(text []byte, mark byte) (float64, bool) {
	sign := 1.0
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) == 0 || len(text) > 15 {
		return 0, false
	}
	digits, decimals := int64(0), 0
	for i, c := range text {
		switch {
		case isDigit(c):
			digits = digits*10 + int64(c-'0')
		case c == mark && decimals == 0 && i < len(text)-1:
			decimals = len(text) - 1 - i
		default:
			return 0, false
		}
	}
	if decimals == 0 {
		return sign * float64(digits), true
	}
	return sign * float64(digits) / math.Pow10(decimals), true
}

// undecorate strips the sign, currency and percent, and returns what to divide the rest by.
func undecorate(text []byte) (rest []byte, factor float64) {
	factor = 1
	text = trimCurrency(text)
	switch first, size := utf8.DecodeRune(text); {
	case first == '+':
		text = text[size:]
	case first == '-' || first == '−':
		text, factor = text[size:], -1
	case first == '(' && text[len(text)-1] == ')': // accountants' minus
		text, factor = text[1:len(text)-1], -1
	}
	if number, ok := bytes.CutSuffix(text, []byte("%")); ok {
		return bytes.TrimSpace(number), factor * 100
	}
	return trimCurrency(text), factor
}

func trimCurrency(text []byte) []byte {
	if len(text) > 0 && isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return text
	}
	return bytes.TrimSpace(bytes.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }))
}

// appendPlain rewrites an unsigned number as strconv reads it, and refuses anything else.
func appendPlain(plain, text []byte, mark byte) ([]byte, bool) {
	digits, text := cutDigits(text)
	plain = append(plain, digits...)
	grouped := len(digits) > 0 && len(digits) <= 3 && digits[0] != '0'
	for grouped {
		separator, size := utf8.DecodeRune(text)
		group, rest := cutDigits(text[size:])
		if grouped = len(group) == 3 && separator != rune(mark) && separatesThousands(separator); grouped {
			plain, text = append(plain, group...), rest
		}
	}
	count := len(plain)
	if len(text) > 0 && text[0] == mark {
		digits, text = cutDigits(text[1:])
		plain = append(append(plain, '.'), digits...)
		count += len(digits)
	}
	return append(plain, text...), count > 0 && (len(text) == 0 || isExponent(text))
}

func separatesThousands(r rune) bool {
	switch r {
	case ',', '.', ' ', '\u00a0', '\u2009', '\u202f', '\'', '’':
		return true
	}
	return false
}

func isExponent(text []byte) bool {
	if len(text) < 2 || text[0] != 'e' && text[0] != 'E' {
		return false
	}
	if text = text[1:]; text[0] == '+' || text[0] == '-' {
		text = text[1:]
	}
	digits, rest := cutDigits(text)
	return len(digits) > 0 && len(rest) == 0
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
