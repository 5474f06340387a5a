package main

// A locale holds the words of one language that are not in the templates.
type locale struct {
	trades, legalForms, goods []string
}

// Company names are made of these syllables, so that none is meant to be real.
var (
	nameStarts = []string{"Brel", "Corv", "Dask", "Fenz", "Grav", "Jorv", "Kest", "Morv", "Plim", "Quar", "Tesk", "Vond", "Yarn", "Zelm"}
	nameEnds   = []string{"abry", "ello", "imor", "onta", "ovik", "umbra", "uxen", "yth"}
)

var (
	english = locale{
		trades:     []string{"Supply", "Print", "Labs", "Freight", "Tools", "Media", "Tile & Stone", "Total Care"},
		legalForms: []string{"", " Ltd", " Inc.", " LLC", " Co."},
		goods: []string{
			"A4 paper", "Toner", "Desk lamp", "Web hosting", "Site survey", "Cable 10 m", "Pallet wrap",
			"M8 bolts", "Design work", "Support plan", "Gloves, size 9", "Tax filing", "Van hire", "Floor tiles",
		},
	}
	german = locale{
		trades:     []string{"Technik", "Druck", "Bau", "Logistik", "Büro"},
		legalForms: []string{" GmbH", " AG", " KG"},
		goods:      []string{"Papier A4", "Wartung", "Schrauben", "Beratung", "Kabel 5 m", "Bürostuhl", "Montage", "Anfahrt"},
	}
	french = locale{
		trades:     []string{"Conseil", "Éditions", "Transports", "Atelier"},
		legalForms: []string{" SARL", " SAS", " SA"},
		goods:      []string{"Papier A4", "Entretien", "Câble 3 m", "Formation", "Étagère", "Livraison", "Hébergement"},
	}
)
