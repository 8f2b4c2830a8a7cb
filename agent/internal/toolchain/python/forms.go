package python

import "selfrepair/agent/internal/toolchain"

var declarationForms = toolchain.Forms{
	Lead: toolchain.Outline(`(@ WORD (\. WORD )*(() )?|async )*`),
	List: []toolchain.Form{
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Function, Pattern: toolchain.Outline(`def NAME `)},
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Type, Holds: toolchain.Members,
			Pattern: toolchain.Outline(`class NAME `)},
		{In: toolchain.File, Holds: toolchain.File,
			Pattern: toolchain.Outline(`(if|elif|else|try|except|finally) `)},
		{In: toolchain.File, Kind: toolchain.Type, Pattern: toolchain.Outline(`type NAME `)},
		{In: toolchain.File, Kind: toolchain.Value, Pattern: toolchain.Outline(`NAMES [:=] `)},
		{In: toolchain.Members, Kind: toolchain.Field, Pattern: toolchain.Outline(`NAMES [:=] `)},
	},
}
