package main

import "strings"

// A table is a set of word keys. An entry may have up to longestEntry words.
type table map[string]bool

const longestEntry = 4

// newTable reads entries apart by white space; "_" joins the words of one.
func newTable(entries string) table {
	t := table{}
	for _, entry := range strings.Fields(entries) {
		t[strings.ReplaceAll(entry, "_", " ")] = true
	}
	return t
}

// Streets.
var (
	directions = newTable(`n s e w ne nw se sw so n_e n_w s_e s_w north south east west
		northeast northwest southeast southwest`)

	// streetTypes are seldom anything else.
	streetTypes = newTable(`alley aly av ave avenue blvd boul boulevard bypass byp causeway cswy
		cir circle concourse court ct dr drive expressway expwy expy freeway fwy highway hwy
		lane ln parkway pkway pkwy pky pike pl place rd road st str street ter terr terrace
		tpke trail trl turnpike way wy`)

	// placeTypes are street types that are also common in names and cities.
	placeTypes = newTable(`bend bnd center centre ctr commons cove cv crescent cres crossing xing
		extension ext green heights hts hollow holw knoll landing lndg loop mall manor mews
		oval pass path plaza plz point pt ridge rdg row run square sq trace trce view vw walk`)

	// routeTypes come before a number or a letter.
	routeTypes = newTable(`ave avenue business county_highway county_hwy county_rd county_road
		county_route co_rd cr farm_road fm highway hwy interstate loop rd road route rt rte spur
		sr state_highway state_hwy state_rd state_road state_route state_rt state_rte
		us_highway us_hwy us_route us_rt us_rte`)

	// stateRouteTypes may follow the name of a state.
	stateRouteTypes = newTable(`highway hwy route rt rte`)

	fractions      = newTable(`1/2 1/3 1/4 3/4 ½`)
	ordinals       = newTable(`first second third fourth fifth sixth seventh eighth ninth tenth`)
	ordinalEndings = newTable(`st nd rd th`)
)

// Units, boxes and buildings.
var (
	floors    = newTable(`fl flr floor`)
	unitTypes = newTable(`apartment apt condo fl flat floor flr lot office ofc penthouse rm room
		space spc ste suite trailer trlr unit`)
	subaddressTypes = newTable(`bin bldg building department dept drawer file hangar lockbox
		lock_box mail_code mail_stop mailstop mc ms msc pier pmb slip stop`)
	boxTypes      = newTable(`box bx pob pobox po_box po_bx po_drawer p_o_box post_office_box`)
	boxGroupTypes = newTable(`hc hc_route hc_rte hcr highway_contract highway_contract_route
		hwy_contract hwy_contract_rte rfd rr r_r rural_route rural_rte star_route`)
	buildings = newTable(`annex apartments bldg building center centre ctr hall house lofts
		plaza tower towers`)
)

// Cities, states and countries.
var (
	// cityPrefixes start many city names of two words.
	cityPrefixes = newTable(`east el fort ft lake las los mount mt new north port saint san santa
		south st west`)

	states = newTable(`al ak az ar ca co ct de dc fl ga hi id il in ia ks ky la me md ma mi mn ms
		mo mt ne nv nh nj nm ny nc nd oh ok or pa ri sc sd tn tx ut vt va wa wv wi wy
		as gu mp pr vi ariz calif colo conn fla ill mass mich minn okla penn tenn tex wis
		alabama alaska arizona arkansas california colorado connecticut delaware
		district_of_columbia florida georgia guam hawaii idaho illinois indiana iowa kansas
		kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri
		montana nebraska nevada new_hampshire new_jersey new_mexico new_york north_carolina
		north_dakota ohio oklahoma oregon pennsylvania puerto_rico rhode_island south_carolina
		south_dakota tennessee texas utah vermont virginia washington west_virginia wisconsin
		wyoming`)

	countries = newTable(`us usa united_states united_states_of_america`)
)
