package node

import "selfrepair/agent/internal/toolchain"

var declarationForms = toolchain.Forms{
	Lead: toolchain.Outline(`(@ WORD (\. WORD )*(() )?|(export|default|declare|abstract) )*`),
	List: []toolchain.Form{
		{In: toolchain.File, Kind: toolchain.Function, Pattern: toolchain.Outline(`(async )?function (\* )?NAME `)},
		{In: toolchain.File, Kind: toolchain.Function,
			Pattern: toolchain.Outline(`(const|let|var) NAME (: [^=]*)?= (async )?` +
				`(function |(< .*> )?(()|WORD) (: [^=]*)?=> )`)},
		{In: toolchain.File, Kind: toolchain.Type, Holds: toolchain.Members,
			Pattern: toolchain.Outline(`(class|interface) NAME |type NAME (< .*> )?= \{ \} (; )?$`)},
		{In: toolchain.File, Kind: toolchain.Type, Holds: toolchain.Variants,
			Pattern: toolchain.Outline(`(const )?enum NAME `)},
		{In: toolchain.File, Kind: toolchain.Type, Pattern: toolchain.Outline(`type NAME [<=] `)},
		{In: toolchain.File, Kind: toolchain.Value,
			Pattern: toolchain.Outline(`(const|let|var) NAMES |(module \. )?exports \. NAME = `)},
		{In: toolchain.File, Holds: toolchain.File, Pattern: toolchain.Outline(`(namespace|module) OWNER \{`)},
		{In: toolchain.Members, Kind: toolchain.Function,
			Pattern: toolchain.Outline(`((WORD|\*|#) )*NAME (\? )?[(<] `)},
		{In: toolchain.Members, Kind: toolchain.Function,
			Pattern: toolchain.Outline(`((WORD|#) )*NAME (\? )?[:=] (async )?(< .*> )?() (: [^=]*)?=> `)},
		{In: toolchain.Members, Kind: toolchain.Field,
			Pattern: toolchain.Outline(`((WORD|#) )*NAME ([?!] )?([:=;] |$)`)},
		{In: toolchain.Variants, Kind: toolchain.Variant, Pattern: toolchain.Outline(`NAME `)},
	},
}
