package domain

import (
	"regexp"
	"strings"
	"unicode"
)

// wordPattern leaves out letters that have no case, since most such scripts put no space before a number.
const wordPattern = `(?:(?:\d\.)+\d|[\p{Lu}\p{Ll}\pN_])+`

var (
	// A token runs on through hyphens and decimal points, so the digits in a UUID,
	// a fraction or "INV-4242…" are not a number of their own.
	token = regexp.MustCompile(wordPattern + `(?:-` + wordPattern + `)*`)
	// groupedDigits is a token that could be a card number or a part of one.
	groupedDigits = regexp.MustCompile(`^\d{3,}(?:[-.]\d{3,})*$`)
	// leadingGroups is what precedes the middle of an IBAN or of a longer number in groups.
	// The year of an expiry date, as in 12/2027, is not such a group.
	leadingGroups = regexp.MustCompile(`(?:\b[A-Z]{2}\d\d(?: [A-Z\d]{4})*|(?:^|[^\w/.-])\d{4}) $`)

	networkNumber = regexp.MustCompile(`^(?:` +
		`3[47]\d{13}` + // American Express
		`|4\d{15}` + // Visa
		`|(?:5[0-8]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}` + // Mastercard, Maestro
		`|(?:220[0-4]|352[89]|35[3-8]\d|6\d\d\d)\d{12}` + // Mir, JCB, Discover, UnionPay
		`)$`)
	trackData   = regexp.MustCompile(`[Bb]\d{13,19}\^[^^]{0,26}\^\d{4}|(?:^|\D)\d{13,19}=\d{2}(?:0[1-9]|1[0-2])\d{3}`)
	cardDataKey = regexp.MustCompile(
		`(?:cv[vc]2?(?:code|number|value)?|^pan|cardverification(?:value|code)|securitycode|(?:card|^cc)(?:number|num|no|pin)|^track(?:[12]|[12]?data)|pinblock)$`)
)

// shortestNumber spares text with fewer digits a closer look.
const shortestNumber = 15

// longestIBAN is in bytes, with the spaces.
const longestIBAN = 42

func holdsCardData(text string) bool { return holdsTrackData(text) || holdsCardNumber(text) }

func holdsTrackData(text string) bool {
	return strings.ContainsAny(text, "^=") && trackData.MatchString(text)
}

// namesCardData reports a metadata key under which only card data would be sent.
func namesCardData(key string) bool {
	return cardDataKey.MatchString(strings.ToLower(keep(key, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })))
}

// holdsCardNumber looks for a card number, whole or in groups, that is not part of a longer token.
func holdsCardNumber(text string) bool {
	if len(text) < shortestNumber || len(keep(text, unicode.IsDigit)) < shortestNumber {
		return false
	}
	spans := token.FindAllStringIndex(text, -1)
	word := func(i int) string { return text[spans[i][0]:spans[i][1]] }
	adjacent := func(i int) bool { return strings.TrimFunc(text[spans[i-1][1]:spans[i][0]], separatesGroups) == "" }

	for first, span := range spans {
		if len(word(first)) == 4 && leadingGroups.MatchString(text[max(span[0]-longestIBAN, 0):span[0]]) {
			continue
		}
		digits := ""
		for i := first; i < len(spans) && len(digits) < 16 && groupedDigits.MatchString(word(i)) && (i == first || adjacent(i)); i++ {
			digits += keep(word(i), unicode.IsDigit)
			if networkNumber.MatchString(digits) && passesLuhn(digits) {
				return true
			}
		}
	}
	return false
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit*2/10
		}
		sum += digit
	}
	return sum%10 == 0
}

func separatesGroups(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) }

func keep(text string, wanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, text)
}
