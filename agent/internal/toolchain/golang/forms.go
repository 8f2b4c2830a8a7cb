package golang

import "selfrepair/agent/internal/toolchain"

var declarationForms = toolchain.Forms{
	List: []toolchain.Form{
		{In: toolchain.File, Kind: toolchain.Function,
			Pattern: toolchain.Outline(`func \( (WORD )?(\* )?OWNER \) NAME |func NAME `)},
		{In: toolchain.File, Holds: toolchain.Values, Pattern: toolchain.Outline(`(var|const) \( `)},
		{In: toolchain.File, Holds: toolchain.Types, Pattern: toolchain.Outline(`type \( `)},
		{In: toolchain.File, Kind: toolchain.Value, Pattern: toolchain.Outline(`(var|const) NAMES `)},
		{In: toolchain.Values, Kind: toolchain.Value, Pattern: toolchain.Outline(`NAMES `)},
		{In: toolchain.File, Kind: toolchain.Type, Holds: toolchain.Members,
			Pattern: toolchain.Outline(`type NAME ([] )?(struct|interface) `)},
		{In: toolchain.Types, Kind: toolchain.Type, Holds: toolchain.Members,
			Pattern: toolchain.Outline(`NAME ([] )?(struct|interface) `)},
		{In: toolchain.File, Kind: toolchain.Type, Pattern: toolchain.Outline(`type NAME `)},
		{In: toolchain.Types, Kind: toolchain.Type, Pattern: toolchain.Outline(`NAME `)},
		{In: toolchain.Members, Kind: toolchain.Function, Pattern: toolchain.Outline(`NAME \( `)},
		{In: toolchain.Members, Kind: toolchain.Field, Pattern: toolchain.Outline(`NAMES [^.|0;]`)},
	},
}
