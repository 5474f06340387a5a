package main

// A designator is a kind of word that an identifier follows, such as "Suite"
// or "PO Box", with the output fields of the two.
type designator struct {
	types   table
	typ, id string
}

var (
	occupancy   = designator{unitTypes, "OccupancyType", "OccupancyIdentifier"}
	subaddress  = designator{subaddressTypes, "SubaddressType", "SubaddressIdentifier"}
	designators = []designator{
		{boxTypes, "USPSBoxType", "USPSBoxID"},
		{boxGroupTypes, "USPSBoxGroupType", "USPSBoxGroupID"},
		occupancy,
		subaddress,
	}
)

// designated finds the designator that ws starts with, and counts the words of
// its type and of its identifier. Without an identifier there is none.
func designated(ws words) (d designator, typeLen, idLen int) {
	for _, d := range designators {
		if n := ws.prefix(d.types); n > 0 && !ws[n-1].comma {
			if id := idLength(ws[n:]); id > 0 {
				return d, n, id
			}
		}
	}
	return designator{}, 0, 0
}

// idLength counts the words of an identifier such as "4", "# 4" or "4 B".
func idLength(ws words) int {
	n := 0
	if startsNumberSign(ws) {
		n++
	}
	if n == len(ws) || n == 0 && !ws[0].isID() {
		return 0
	}
	n++
	if n < len(ws) && !ws[n-1].comma && ws[n].isLetter() && ws[n:].prefix(boxTypes) == 0 {
		n++
	}
	return n
}

func startsNumberSign(ws words) bool {
	return len(ws) > 1 && (ws[0].key == "#" || ws[0].key == "no" && ws[1].hasDigit())
}

// startsFloor reports whether the identifier comes first, as in "3rd Floor".
func startsFloor(ws words) bool {
	return len(ws) > 1 && floors[ws[1].key] && !ws[0].comma && ws[0].isOrdinal()
}

func startsSecondary(ws words) bool {
	_, n, _ := designated(ws)
	return n > 0 || startsNumberSign(ws) || startsFloor(ws)
}

// labelSecondary labels the unit or box that ws starts with, and counts its
// words. A second one of a kind in the same address is a subaddress.
func labelSecondary(ws, all words) int {
	if startsFloor(ws) {
		ws.take(1, occupancy.id).take(1, occupancy.typ)
		return 2
	}
	d, typeLen, idLen := designated(ws)
	if typeLen == 0 && (startsNumberSign(ws) || ws[0].hasDigit() && all.has("StreetName") && !all.has(occupancy.id)) {
		d, idLen = occupancy, idLength(ws)
	}
	if idLen > 0 && all.has(d.id) {
		d = subaddress
	}
	ws.take(typeLen, d.typ).take(idLen, d.id)
	return typeLen + idLen
}
