(* The functions of the claim language that Coq's library lacks. Theorems are stated with these and nothing
   else of ours.

   They are total. Each statement says for itself where its terms are defined, so no theorem rests on the other
   values. *)

From Coq Require Export Reals.
From Flocq Require Import Raux.
Open Scope R_scope.

Coercion IZR : Z >-> R.

Definition floor (x : R) : R := Zfloor x.
Definition ceil (x : R) : R := Zceil x.
Definition whole (x : R) : Prop := floor x = x.
Definition log2 (x : R) : R := ln x / ln 2.

(* Coq's own Rpower is 1 at every base that is not positive. Here 0 ** 0 = 1, 0 ** 2 = 0 and (-2) ** 3 = -8. *)
Definition power (x a : R) : R :=
  if Rlt_dec 0 x then Rpower x a else if Req_EM_T (floor a) a then powerRZ x (Zfloor a) else 0.
Infix "**" := power (at level 30, right associativity) : R_scope.

Fixpoint pascal (n k : nat) : nat :=
  match k, n with
  | O, _ => 1
  | S _, O => 0
  | S j, S m => pascal m j + pascal m k
  end.

Definition factorial (n : R) : R := INR (fact (Z.to_nat (Zfloor n))).
Definition binomial (n k : R) : R := INR (pascal (Z.to_nat (Zfloor n)) (Z.to_nat (Zfloor k))).

Fixpoint sum_from (f : Z -> R) (first : Z) (count : nat) : R :=
  match count with
  | O => 0
  | S fewer => f first + sum_from f (first + 1) fewer
  end.

(* Over the integers from low to high, both included. *)
Definition sum (f : Z -> R) (low high : R) : R := sum_from f (Zceil low) (Z.to_nat (Zfloor high - Zceil low + 1)).
