package java

import "selfrepair/agent/internal/toolchain"

var declarationForms = toolchain.Forms{
	Lead: toolchain.Outline(`(@ \p{Lu}\S* (() )?|@ (WORD \. )+WORD (() )?|(public|protected|private|static|final) )*`),
	List: []toolchain.Form{
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Type, Holds: toolchain.Members,
			Pattern: toolchain.Outline(`(\S+ ){0,3}?(class|interface|record) NAME `)},
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Type, Holds: toolchain.Variants,
			Pattern: toolchain.Outline(`enum NAME `)},
		{In: toolchain.Members, Kind: toolchain.Function, Pattern: toolchain.Outline(`([^=({]* )?NAME \( `)},
		{In: toolchain.Members, Kind: toolchain.Field,
			Pattern: toolchain.Outline(`[^=({]*?[^,] NAMES ([] )*([=;] |$)`)},
		{In: toolchain.Variants, Kind: toolchain.Variant, Pattern: toolchain.Outline(`NAME `)},
	},
}
