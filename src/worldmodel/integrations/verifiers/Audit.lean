/-
Reads a compiled module in a process where none of its code runs, sends each declaration through the kernel again,
and prints one line of JSON for each. With no module, it lists the standard library's theorems.
-/
import Lean.Replay
import Lean.Util.CollectAxioms
import Lean.Util.Path
import Lean.Data.Json
open Lean

instance : MonadEnv (StateM Environment) := { getEnv := get, modifyEnv := modify }

/-- A digest of a statement, and of the module's own definitions that it reaches. -/
def meaning (own : Std.HashMap Name ConstantInfo) (info : ConstantInfo) : UInt64 := Id.run do
  let mut digest := info.type.hash
  let mut seen : NameSet := {}
  let mut todo := info.type.getUsedConstants
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    if seen.contains name then continue
    seen := seen.insert name
    let some used := own[name]? | continue
    if used matches .thmInfo _ then continue
    digest := mixHash digest (mixHash used.type.hash ((used.value?.map Expr.hash).getD 0))
    todo := todo ++ used.getUsedConstantsAsSet.toList.toArray
  return digest

def audit (olean : System.FilePath) : IO Unit := do
  let files ← #[olean, olean.addExtension "server", olean.addExtension "private"].filterM (·.pathExists)
  let some (compiled, _) := (← readModuleDataParts files).back? | throw (IO.userError "the module is empty")
  let own := compiled.constants.foldl (fun all info => all.insert info.name info) {}
  let env ← (← importModules compiled.imports {}).replay own
  for info in compiled.constants do
    if (env.toKernelEnv.find? info.name).isNone then continue
    let axioms := (collectAxioms info.name : StateM Environment _).run' env |>.run
    IO.println <| Json.compress <| Json.mkObj [
      ("name", toJson (privateToUserName info.name).toString),
      ("is_axiom", toJson (info matches .axiomInfo _)),
      ("axioms", toJson (axioms.map toString)),
      ("uses", toJson (info.type.getUsedConstants.map toString)),
      ("meaning", toJson (toString (meaning own info)))]

def library : IO Unit := do
  let env ← importModules #[{ module := `Init }] {}
  let out ← IO.getStdout
  for compiled in env.header.moduleData do
    for info in compiled.constants do
      if info matches .thmInfo _ && !info.name.isInternalDetail && !(`Lean).isPrefixOf info.name then
        out.putStrLn <| " ".intercalate (info.name :: info.type.getUsedConstants.toList |>.map toString)

def main (arguments : List String) : IO Unit := do
  initSearchPath (← findSysroot (← IO.appPath).toString)
  match arguments with
  | [olean] => audit olean
  | _ => library
