package meter

import (
	"fmt"

	"github.com/airlock/airlock/host/internal/wasm"
)

// Each time that wazero runs a ref.func, it allocates for the life of the
// instance. So code reads the reference from a global, where it is made once.

// reference gives the global for one of the module's functions.
func (r *rewriter) reference(function uint32) (global uint32) {
	global, ok := r.references[function]
	if !ok {
		global = r.fuel + uint32(len(counters)+len(r.referenced))
		r.referenced, r.references[function] = append(r.referenced, function), global
	}
	return global
}

// checkReferences holds code to the functions that the module declares outside
// of code. An engine no longer can, since the globals declare them all.
func (r *rewriter) checkReferences() error {
	declared := map[uint32]bool{}
	r.eachFuncIndex(func(index *uint32) { declared[*index] = true })
	for _, function := range r.referenced {
		if !declared[function] {
			return fmt.Errorf("its code takes a reference to function %d, which is not declared for that", function)
		}
	}
	return nil
}

// addReferences must follow the counters.
func (r *rewriter) addReferences() {
	for _, function := range r.referenced {
		init := wasm.Const{Op: wasm.OpRefFunc, Func: r.moved(function)}
		r.module.Globals = append(r.module.Globals, wasm.Global{Type: wasm.FuncRef, Init: init})
	}
}
