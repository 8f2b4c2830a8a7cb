-- Repairs from end to end, through the real server.
local T = require("kit")

local S = {}

local fixed = "\tfmt.Println(1)\n"

function S.rule()
  T.open()
  T.go_to_problem()
  T.equal(T.lightbulb(), "Self-repair this problem")
  T.equal(T.result().outcome, "fixed")
  T.equal(T.text(), (T.disk("p.go"):gsub("Prinln", "Println")))
  T.contains(T.disk("p.go"), "Prinln")
  T.contains(T.await_message("Prinln → Println"), "no tokens")
  for _, kind in ipairs({ "begin", "report", "end" }) do
    T.await_progress(kind)
  end
  T.await("the diagnostic to go", function()
    return #T.ours() == 0
  end)
  vim.cmd("SelfRepair log")
  T.await("the log", function()
    return vim.api.nvim_buf_get_name(0) == "selfrepair://log"
  end)
  T.contains(T.text(), "Println")
end

function S.model()
  T.open()
  T.go_to_problem()
  T.lightbulb()
  T.equal(T.result().attempts, 2)
  T.contains(T.text(), fixed)
  T.await_progress("attempt 1 failed")
  T.await_progress("end")
end

function S.unopened_file_and_undo()
  T.open()
  vim.cmd("SelfRepair project")
  T.equal(T.result().applied, true)
  T.contains(T.text("p.go"), fixed)
  T.contains(T.text("q.go"), "fmt.Println(2)")
  T.contains(T.disk("q.go"), "fmt.Prinln(2)")
  T.await_message("unsaved in hidden buffers: q.go (")

  vim.fn.append("$", "// typed later")
  vim.cmd("SelfRepair undo")
  T.await_message("undid")
  T.equal(T.text("p.go"), T.disk("p.go") .. "// typed later\n")
  T.equal(T.text("q.go"), T.disk("q.go"))
  vim.cmd("SelfRepair undo")
  T.await_message("nothing to undo")
end

function S.new_file_and_undo()
  T.open()
  vim.cmd("SelfRepair file")
  T.await("the preview", T.preview)
  T.press("<CR>")
  T.equal(T.result().applied, true)
  T.equal(T.text("q.go"), "package p\n\nfunc answer() int { return 42 }\n")
  T.await_message("unsaved in hidden buffers: q.go (")
  vim.cmd("SelfRepair undo")
  T.await_message("undid")
  T.equal(vim.fn.filereadable("q.go"), 0)
end

function S.preview()
  T.open({ repair = { apply = "preview" } })
  T.go_to_problem()
  local function preview()
    vim.cmd("SelfRepair line")
    T.equal(T.await("the preview", T.preview), vim.api.nvim_get_current_buf())
    T.contains(T.text(), "-\tfmt.Prinln(1)\n+" .. fixed)
  end
  local function ends(outcome, applied)
    local result = T.result()
    T.equal({ result.outcome, result.applied }, { outcome, applied })
    T.await("the preview to close", function()
      return not T.preview()
    end)
    T.equal(T.text() ~= T.disk("p.go"), applied)
  end

  preview()
  T.press("q")
  ends("fixed", false)
  T.await_message("not applied")

  preview()
  vim.cmd("SelfRepair cancel")
  ends("cancelled", false)

  preview()
  T.press("<CR>")
  ends("fixed", true)
  T.contains(T.text(), fixed)
end

function S.preview_file_by_file()
  T.open({ repair = { apply = "preview" } })
  vim.cmd("SelfRepair project")
  T.await("the preview", T.preview)
  T.press("Gx<CR>")
  local result = T.result()
  T.equal({ result.outcome, result.applied, result.remaining[1].path }, { "partial", true, "q.go" })
  T.contains(T.text("p.go"), fixed)
end

function S.resume()
  T.open({ repair = { maxAttempts = 1 } })
  vim.cmd("SelfRepair file")
  T.equal(T.result().reason, "attempts")
  T.await_message(":SelfRepair resume")
  vim.ui.input = function(_, give)
    give("print one")
  end
  vim.cmd("SelfRepair resume")
  T.equal(T.result().applied, true)
end

function S.cancel()
  T.open()
  vim.cmd("SelfRepair")
  T.await_progress("summary")
  T.press("<Plug>(selfrepair-cancel)")
  T.equal(T.result().outcome, "cancelled")
  T.await_progress("end")
  T.equal(T.text(), T.disk("p.go"))
end

function S.typing_elsewhere()
  T.open()
  vim.cmd("SelfRepair file")
  T.await_progress("summary")
  T.press("ggO// typed meanwhile<Esc>")
  T.release()
  T.equal(T.result().applied, true)
  T.equal(T.text(), "// typed meanwhile\n" .. T.disk("p.go"):gsub(" %+ true", ""))
  T.press("u")
  T.equal(T.text(), "// typed meanwhile\n" .. T.disk("p.go"))
end

function S.typing_on_the_same_line()
  T.open()
  vim.cmd("SelfRepair file")
  T.await_progress("summary")
  vim.cmd("%substitute/true/false/")
  T.release()
  T.equal(T.result().outcome, "conflict")
  T.contains(T.text(), "1 + false")
end

local function misspell_and_save()
  vim.cmd("%substitute/Println/Prinln/")
  vim.cmd("silent write")
end

function S.on_save_suggest()
  T.open()
  T.await_state("idle")
  misspell_and_save()
  T.await("a prepared fix", function()
    return require("selfrepair").statusline() == "Self-repair: fix ready"
  end)
  T.contains(T.text(), "Prinln")
  T.go_to_problem()
  T.equal(T.lightbulb(), "Self-repair: Prinln → Println")
  T.await_text(fixed)
end

function S.finish_a_change()
  T.open({ repair = { onSave = "apply" } })
  vim.cmd.edit("post.go")
  vim.cmd("SelfRepair project")
  T.equal(T.result().outcome, "clean")
  vim.api.nvim_buf_set_lines(0, 2, 3, true, { "func post(cents int, memo string) {}" })
  vim.cmd.write()
  T.await("a prepared fix", function()
    return require("selfrepair").statusline() == "Self-repair: fix ready"
  end)
  vim.api.nvim_win_set_cursor(0, { 3, 6 })
  T.equal(T.lightbulb(), "Self-repair: update 2 calls of post")
  T.equal(T.result().applied, true)
  T.contains(T.text("q.go"), '\tpost(n, "sale")\n\tpost(2, "fee")\n')
  vim.cmd("SelfRepair undo")
  T.await_message("undid")
  T.equal(T.text("q.go"), T.disk("q.go"))
end

function S.on_save_apply()
  T.open({ repair = { onSave = "apply" } })
  T.await_state("idle")
  misspell_and_save()
  T.equal(T.result().applied, true)
  T.contains(T.text(), fixed)
  T.await_message("Prinln → Println")
end

local other = vim.api.nvim_create_namespace("another tool")

function S.other_source_that_a_check_sees()
  T.open()
  T.go_to_problem()
  local theirs = { lnum = 5, col = 5, end_col = 11, source = "compiler", message = "undefined: fmt.Prinln" }
  vim.diagnostic.set(other, 0, { theirs })
  T.await("ours to give way", function()
    return #T.ours() == 0
  end)
  vim.diagnostic.reset(other)
  T.go_to_problem()
  vim.diagnostic.set(other, 0, { theirs })
  vim.cmd("SelfRepair line")
  T.equal(T.result().outcome, "fixed")
  T.contains(T.text(), fixed)
end

function S.other_source_that_no_check_sees()
  T.open()
  local severity = vim.diagnostic.severity.WARN
  vim.diagnostic.set(other, 0, { { lnum = 5, col = 13, severity = severity, source = "style", message = "use two" } })
  T.await_state("idle")
  vim.cmd("SelfRepair file")
  T.await("the preview", T.preview)
  T.press("<CR>")
  T.equal(T.result().outcome, "unverified")
  T.contains(T.text("p.go"), "fmt.Println(2)")
end

function S.quickfix()
  T.open()
  vim.cmd("SelfRepair project")
  T.equal(T.result().reason, "no_model")
  local items = vim.fn.getqflist()
  T.equal({ #items, items[1].bufnr, items[1].lnum }, { 1, vim.api.nvim_get_current_buf(), 6 })
  T.await_message("1 left in the quickfix list")
  T.equal(vim.fn.getqflist({ winid = 0 }).winid, 0)

  vim.cmd("%substitute/ + true//")
  vim.cmd("SelfRepair project")
  T.equal(T.result().outcome, "clean")
  T.equal(vim.fn.getqflist(), {})
end

function S.trust()
  local answer, questions = "Not now", {}
  vim.ui.select = function(items, options, choose)
    table.insert(questions, options.prompt)
    choose(vim.iter(items):find(function(item)
      return item.title == answer
    end))
  end
  T.open({ trusted = false })
  T.await_message(":SelfRepair trust")
  T.equal(questions, {})
  vim.cmd("silent write")
  vim.cmd("SelfRepair project")
  T.equal(T.result().outcome, "error")
  T.contains(questions[1], "go env")
  T.await_state("untrusted")
  T.equal(vim.fn.filereadable(vim.env.WITNESS), 0)

  answer = "Trust"
  vim.cmd("SelfRepair trust")
  T.await("the check to run", function()
    return vim.fn.filereadable(vim.env.WITNESS) == 1
  end)
end

function S.pause_and_restart()
  T.open()
  T.await_state("idle")
  vim.cmd("SelfRepair pause")
  T.await_state("paused")
  vim.cmd("SelfRepair pause")
  T.await_message("resumed")
  vim.cmd("%substitute/Println/Prinln/")
  vim.cmd("SelfRepair restart")
  T.go_to_problem()
end

-- A second Neovim runs in a terminal, because only one with a screen ever prompts.
function S.screen()
  local options = { cmd = { vim.env.SERVER, "lsp" }, settings = { trusted = true, repair = { apply = "preview" } } }
  vim.fn.writefile({
    "vim.g.selfrepair = " .. vim.inspect(options, { newline = " " }),
    "vim.opt.runtimepath:append(vim.env.PLUGIN)",
  }, "init.lua")
  local job = vim.fn.jobstart({ vim.v.progpath, "--clean", "-n", "-u", "init.lua", "p.go" }, { term = true })
  local function shows(part, wanted)
    T.await(part, function()
      assert(not T.text():find("Press ENTER"), T.text())
      return (T.text():find(part, 1, true) ~= nil) == (wanted ~= false)
    end)
  end
  shows("1 + true")
  vim.fn.chansend(job, ":SelfRepair file\r")
  shows("summary")
  shows(":SelfRepair cancel")
  vim.fn.chansend(job, "Go// typing")
  shows("// typing")
  T.release()
  shows("Self-repair preview")
  vim.fn.chansend(job, "\rvar _ = 1")
  shows("var _ = 1")
  vim.fn.chansend(job, vim.keycode("<C-\\><C-N><C-W>j<CR>"))
  shows("Self-repair preview", false)
  shows("tokens")
  shows("1 + true", false)
  shows(":SelfRepair cancel", false)
  vim.fn.chansend(job, ":qall!\r")
  T.equal(vim.fn.jobwait({ job }, 120000), { 0 })
end

return S
