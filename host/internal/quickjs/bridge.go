package quickjs

import (
	"fmt"
	"strings"

	"github.com/airlock/airlock/host/internal/wasm"
)

// bridged lists the functions that the prelude can call, as plugins/prelude/sys.ts
// declares them. Each is a name and a signature, which has i for an i32, I for an
// i64 and v for a JavaScript value, with a colon before the result.
var bridged = []struct{ module, functions string }{
	{"extism:host/env", `alloc(I:I) free(I) length(I:I) load_u64(I:I) store_u64(II)
		input_length(:I) output_set(II) error_set(I) config_get(I:I) var_get(I:I) var_set(II)
		http_request(II:I) http_status_code(:i) http_headers(:I)
		log_debug(I) log_info(I) log_warn(I) log_error(I)`},
	{"wasi_snapshot_preview1", `clock_time_get(iIi:i) random_get(ii:i) poll_oneoff(iiii:i) proc_exit(i)
		fd_read(iiii:i) fd_write(iiii:i) fd_close(i:i) fd_readdir(iiiIi:i) fd_filestat_get(ii:i)
		path_open(iiiiiIIii:i) path_filestat_get(iiiii:i) path_create_directory(iii:i)
		path_remove_directory(iii:i) path_unlink_file(iii:i) path_rename(iiiiii:i)`},
	{"airlock:host/v1", `step(II) complete(II:I) embed(II:I) call_tool(II:I)`},
	// Those of the glue and of QuickJS, which need no import:
	{"", `load(I:i) store(ii:I) evaluate(ii:v) serve(v)
		wasm_malloc(i:i) wasm_free(i) qjs_get_context_ptr(:i) qjs_execute_pending_job(:i)
		qjs_run_gc() qjs_set_gc_threshold(i) JS_GetException(i:v)
		JS_NewStringLen(iii:v) JS_ToCStringLen2(iivi:i) JS_FreeCString(ii)
		JS_NewUint8ArrayCopy(iii:v) JS_GetUint8Array(iiv:i)`},
}

// function is an entry of bridged.
type function struct{ module, name, params, result string }

func bridgedFunctions() (all []function) {
	for _, group := range bridged {
		for entry := range strings.FieldsSeq(group.functions) {
			name, signature, _ := strings.Cut(strings.TrimSuffix(entry, ")"), "(")
			params, result, _ := strings.Cut(signature, ":")
			all = append(all, function{group.module, name, params, result})
		}
	}
	return all
}

func (f function) signature() wasm.FuncType {
	types := strings.NewReplacer("i", string(wasm.I32), "I", string(wasm.I64), "v", string(wasm.I64))
	return wasm.FuncType{Params: []byte(types.Replace(f.params)), Results: []byte(types.Replace(f.result))}
}

// How each kind of value comes from JavaScript, and goes back.
var (
	fromJS = map[rune]string{'i': "(i32.wrap_i64 (call $integer %s))", 'I': "(call $integer %s)", 'v': "%s"}
	toJS   = map[string]string{
		"i": "(call $JS_NewNumber (local.get $context) (f64.convert_i32_s %s))",
		"I": "(call $JS_NewNumber (local.get $context) (f64.convert_i64_s %s))",
		"v": "%s",
		"":  "%s (i64.const 0x300000000)",
	}
)

// bridge writes a QuickJS C function around each of the functions, and $expose,
// which makes those the methods of an object.
func bridge(functions []function) string {
	var wrappers, expose strings.Builder
	for _, f := range functions {
		call := "(call $" + f.name
		for i, kind := range f.params {
			call += " " + fmt.Sprintf(fromJS[kind], fmt.Sprintf("(i64.load (i32.add (local.get $argv) (i32.const %d)))", 8*i))
		}
		fmt.Fprintf(&wrappers, `
			(func $js.%s (param $context i32) (param $this i64) (param $argc i32) (param $argv i32) (result i64) %s)`,
			f.name, fmt.Sprintf(toJS[f.result], call+")"))
		fmt.Fprintf(&expose, `
			(drop (call $JS_SetPropertyStr (global.get $context) (local.get $object) (string %[1]q)
				(call $JS_NewCFunction2 (global.get $context) (pointer $js.%[1]s) (string %[1]q)
					(i32.const %[2]d) (i32.const 0) (i32.const 0))))`, f.name, len(f.params))
	}
	return wrappers.String() + "(func $expose (param $object i64)" + expose.String() + ")"
}
